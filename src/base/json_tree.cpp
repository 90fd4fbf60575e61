#include "base/json_tree.h"

#include <fmt/format.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/scanning.h"

namespace mlv {
namespace {

/// A recursive-descent parser. Each Read function returns whether the text was well formed.
class JsonTreeReader {
 public:
  JsonTreeReader(std::string_view text, JsonDialect dialect) : rest_(text), dialect_(dialect) {}

  bool ReadValue(JsonNode& node, int depth) {
    constexpr int kDeepest = 1000;
    if (Accept('{')) return depth < kDeepest && ReadItems(node, Kind::kObject, depth + 1);
    if (Accept('[')) return depth < kDeepest && ReadItems(node, Kind::kArray, depth + 1);
    if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      node.kind = Kind::kString;
      return ReadString(node.text);
    }
    const std::string_view start = rest_;
    const std::optional<Kind> word = ReadWord();
    const std::optional<Kind> kind = word ? word : ReadNumber();
    node.kind = kind.value_or(Kind::kNull);
    node.text = start.substr(0, start.size() - rest_.size());
    if (!kind || rest_.empty()) return kind.has_value();
    return word ? std::isalnum(static_cast<uint8_t>(rest_[0])) == 0 : depth > 0 || IsBlank(rest_[0]);
  }

  std::string_view rest() const { return rest_; }

 private:
  using Kind = JsonNode::Kind;

  static bool IsBlank(char byte) { return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'; }

  void SkipBlanks() {
    while (!rest_.empty() && IsBlank(rest_[0])) rest_.remove_prefix(1);
  }

  bool Accept(char mark) {
    SkipBlanks();
    return ConsumePrefix(rest_, {&mark, 1});
  }

  bool ReadItems(JsonNode& node, Kind kind, int depth) {
    node.kind = kind;
    const char closer = kind == Kind::kObject ? '}' : ']';
    if (Accept(closer)) return true;
    do {
      JsonNode& item = node.items.emplace_back();
      if (kind == Kind::kObject && !(ReadString(item.key) && Accept(':'))) return false;
      if (!ReadValue(item, depth)) return false;
    } while (Accept(','));
    return Accept(closer);
  }

  std::optional<Kind> ReadWord() {
    if (ConsumePrefix(rest_, "null")) return Kind::kNull;
    if (ConsumePrefix(rest_, "true") || ConsumePrefix(rest_, "false")) return Kind::kBoolean;
    if (dialect_ != JsonDialect::kRecords) return std::nullopt;
    for (const std::string_view word : {"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"}) {
      if (ConsumePrefix(rest_, word)) return Kind::kFloating;
    }
    return std::nullopt;
  }

  std::optional<Kind> ReadNumber() {
    ConsumePrefix(rest_, "-");
    const std::string_view whole = ConsumeDigits(rest_);
    if (whole.empty() || (whole.size() > 1 && whole[0] == '0')) return std::nullopt;
    const bool has_fraction = ConsumePrefix(rest_, ".");
    if (has_fraction && ConsumeDigits(rest_).empty()) return std::nullopt;
    if (!ConsumePrefix(rest_, "e") && !ConsumePrefix(rest_, "E"))
      return has_fraction ? Kind::kFloating : Kind::kInteger;
    ConsumeSign(rest_);
    return ConsumeDigits(rest_).empty() ? std::nullopt : std::optional(Kind::kFloating);
  }

  bool ReadString(std::string& text) {
    const char quote = Accept('"') ? '"' : '\'';
    if (quote == '\'' && (dialect_ == JsonDialect::kVariants || !Accept(quote))) return false;
    const bool allows_controls = dialect_ == JsonDialect::kPaths;
    while (true) {
      const auto* end = std::ranges::find_if(rest_, [&](char byte) {
        return byte == quote || byte == '\\' || (!allows_controls && static_cast<uint8_t>(byte) < ' ');
      });
      text.append(rest_.begin(), end);
      rest_.remove_prefix(end - rest_.begin());
      if (!ConsumePrefix(rest_, "\\")) return ConsumePrefix(rest_, {&quote, 1});
      if (!ReadEscape(text)) return false;
    }
  }

  bool ReadEscape(std::string& text) {
    if (ConsumePrefix(rest_, "u")) return ReadCodePoint(text);
    const size_t found = rest_.empty() ? std::string_view::npos : std::string_view("\"'\\/bfnrt").find(rest_[0]);
    if (found == std::string_view::npos) return false;
    text += "\"'\\/\b\f\n\r\t"[found];
    rest_.remove_prefix(1);
    return true;
  }

  /// Half a surrogate pair becomes a question mark, as it does in Java.
  bool ReadCodePoint(std::string& text) {
    const std::optional<char32_t> unit = ConsumeUtf16Unit(rest_);
    if (!unit) return false;
    std::string_view after = rest_;
    const char32_t next = ConsumePrefix(after, "\\u") ? ConsumeUtf16Unit(after).value_or(0) : 0;
    if (U16_IS_LEAD(*unit) && U16_IS_TRAIL(next)) {
      AppendUtf8(text, U16_GET_SUPPLEMENTARY(*unit, next));
      rest_ = after;
    } else {
      AppendUtf8(text, U16_IS_SURROGATE(*unit) ? U'?' : *unit);
    }
    return true;
  }

  static std::optional<char32_t> ConsumeUtf16Unit(std::string_view& text) {
    uint16_t unit = 0;
    if (text.size() < 4 || std::from_chars(text.begin(), text.begin() + 4, unit, 16).ptr != text.begin() + 4)
      return std::nullopt;
    text.remove_prefix(4);
    return unit;
  }

  std::string_view rest_;
  JsonDialect dialect_;
};

}  // namespace

std::optional<JsonNode> ReadJson(std::string_view text, JsonDialect dialect) { return ConsumeJson(text, dialect); }

std::optional<JsonNode> ConsumeJson(std::string_view& text, JsonDialect dialect) {
  JsonNode root;
  JsonTreeReader reader(text, dialect);
  const bool is_valid = reader.ReadValue(root, 0);
  text = reader.rest();
  if (!is_valid) return std::nullopt;
  return root;
}

void AppendJsonString(std::string& json, std::string_view text) {
  json += '"';
  for (const char byte : text) {
    if (static_cast<uint8_t>(byte) >= ' ' && byte != '"' && byte != '\\') {
      json += byte;
    } else if (const size_t found = std::string_view("\"\\\b\f\n\r\t").find(byte); found != std::string_view::npos) {
      json += {'\\', "\"\\bfnrt"[found]};
    } else {
      json += fmt::format("\\u{:04X}", static_cast<uint8_t>(byte));
    }
  }
  json += '"';
}

}  // namespace mlv
