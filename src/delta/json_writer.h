#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mlv::delta {

/// Returns `text` as a quoted and escaped JSON string.
std::string JsonText(std::string_view text);

/// Builds a JSON object as text, so that a decimal keeps all its digits. An absent number is left out.
class JsonObject {
 public:
  JsonObject& Raw(std::string_view key, std::string_view json);
  JsonObject& Text(std::string_view key, std::string_view text) { return Raw(key, JsonText(text)); }
  JsonObject& Boolean(std::string_view key, bool value) { return Raw(key, value ? "true" : "false"); }
  JsonObject& Object(std::string_view key, const JsonObject& object) { return Raw(key, object.ToString()); }
  JsonObject& Number(std::string_view key, std::optional<int64_t> number);
  JsonObject& Texts(std::string_view key, const std::vector<std::string>& texts);

  std::string ToString() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

}  // namespace mlv::delta
