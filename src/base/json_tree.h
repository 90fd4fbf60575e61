#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// JSON as Spark's SQL functions read it, which no strict parser does: strings may stand in single quotes, keys may
// repeat, numbers have any size, and whatever follows the first value is ignored.
namespace mlv {

struct JsonNode {
  enum class Kind : uint8_t { kNull, kBoolean, kInteger, kFloating, kString, kArray, kObject };

  Kind kind = Kind::kNull;
  /// A string's content, or how any other simple value is spelled.
  std::string text;
  /// Its name in the object that holds it.
  std::string key;
  std::vector<JsonNode> items;

  bool Is(Kind wanted) const { return kind == wanted; }
};

enum class JsonDialect : uint8_t {
  kPaths,     // get_json_object and its kin allow control characters in strings.
  kRecords,   // from_json allows NaN and Infinity.
  kVariants,  // parse_json allows neither those nor single quotes.
};

/// Empty for malformed text, and for values nested over 1,000 deep.
std::optional<JsonNode> ReadJson(std::string_view text, JsonDialect dialect);
/// The same, and removes what it has read from the front of `text`: the value, or all before the fault.
std::optional<JsonNode> ConsumeJson(std::string_view& text, JsonDialect dialect);

/// With the escapes that Spark writes.
void AppendJsonString(std::string& json, std::string_view text);

}  // namespace mlv
