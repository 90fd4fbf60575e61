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
  /// The content of a string, or the source text of any other scalar.
  std::string text;
  /// The node's key, if its parent is an object.
  std::string key;
  std::vector<JsonNode> items;

  bool Is(Kind wanted) const { return kind == wanted; }
};

/// The extensions of JSON that are accepted, which differ between Spark's functions.
enum class JsonDialect : uint8_t {
  kPaths,     // get_json_object and its kin allow control characters in strings.
  kRecords,   // from_json allows NaN and Infinity.
  kVariants,  // parse_json allows none of those extensions, and no single quotes.
};

/// Parses the first value in `text`. Returns nothing if it is malformed or nested more than 1,000 deep.
std::optional<JsonNode> ReadJson(std::string_view text, JsonDialect dialect);
/// Like ReadJson, but also advances `text` past the value, or up to the syntax error.
std::optional<JsonNode> ConsumeJson(std::string_view& text, JsonDialect dialect);

/// Appends `text` as a JSON string, escaped exactly as Spark does.
void AppendJsonString(std::string& json, std::string_view text);

}  // namespace mlv
