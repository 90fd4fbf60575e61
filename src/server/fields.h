#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/replies.h"

// Typed access to a request's body and parameters. Every function throws a Refusal that names what is wrong.
namespace mlv::server {

/// Reads and validates the fields of a JSON object. A null counts as absent, and an absent key without a fallback is
/// refused.
class Fields {
 public:
  /// `object` must outlive this.
  explicit Fields(const Json& object);
  /// Owns the document, which the Fields of its nested objects then refer to.
  explicit Fields(std::shared_ptr<const Json> document);

  bool Has(const char* key) const;
  std::string Text(const char* key, const char* fallback = nullptr) const;
  int64_t Number(const char* key, int64_t least, int64_t most) const;
  bool Flag(const char* key, std::optional<bool> fallback = {}) const;
  Fields Object(const char* key) const;
  /// Returns the index of the key's text in `choices`, ignoring case.
  size_t Choice(const char* key, const std::vector<std::string>& choices) const;
  /// Texts and Objects return an empty list for an absent key.
  std::vector<std::string> Texts(const char* key) const;
  std::vector<Fields> Objects(const char* key) const;

  /// Refuses any key that is not in `keys`, so that a misspelt key is not taken for an absent one.
  void RefuseOthers(const std::vector<std::string>& keys) const;
  const Json& json() const { return *object_; }

 private:
  const Json& Require(const char* key, Json::value_t type, std::string_view description) const;

  const Json* object_;
  std::shared_ptr<const Json> document_;
};

/// Parses the request's body, which must be a JSON object. An empty body counts as an empty object.
Fields ParseBody(const Request& request);
/// Returns the query parameter `limit`, or `fallback` without one, capped at `most`.
int64_t LimitOf(const Request& request, int64_t fallback, int64_t most);
std::optional<int64_t> NumberParameter(const Request& request, const std::string& name);

}  // namespace mlv::server
