// Picking parts out of JSON text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/scanning.h"
#include "kernels/json_text.h"
#include "kernels/last_read.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

struct JsonStep {
  enum class Kind : uint8_t { kKey, kIndex, kAllElements };
  Kind kind = Kind::kAllElements;
  std::string key;
  size_t index = 0;
  bool is_quoted = false;
};

std::optional<JsonStep> ConsumeJsonStep(std::string_view& path) {
  if (ConsumePrefix(path, "[*]")) return JsonStep{};
  const bool is_quoted = ConsumePrefix(path, "['");
  if (is_quoted || ConsumePrefix(path, ".")) {
    while (path.starts_with(' ')) path.remove_prefix(1);
    const std::string_view key = path.substr(0, path.find_first_of(is_quoted ? "'?" : ".["));
    path.remove_prefix(key.size());
    // Spark reads `.*`, but never finds anything for it.
    if (key.empty() || key == "*" || (is_quoted && !ConsumePrefix(path, "']"))) return std::nullopt;
    return JsonStep{.kind = JsonStep::Kind::kKey, .key = std::string(key), .is_quoted = is_quoted};
  }
  const std::optional<int64_t> index = ConsumePrefix(path, "[") ? ConsumeNumber(path, 1, 18) : std::nullopt;
  if (!index || !ConsumePrefix(path, "]")) return std::nullopt;
  return JsonStep{.kind = JsonStep::Kind::kIndex, .index = static_cast<size_t>(*index)};
}

std::optional<std::vector<JsonStep>> ReadJsonPath(std::string_view path) {
  if (!ConsumePrefix(path, "$")) return std::nullopt;
  std::vector<JsonStep> steps;
  while (!path.empty()) {
    std::optional<JsonStep> step = ConsumeJsonStep(path);
    if (!step) return std::nullopt;
    steps.push_back(std::move(*step));
  }
  return steps;
}

/// Follows a path by Hive's rules, as Spark does. Each step adds JSON to `found` and says whether anything matched.
/// In a path after a colon, as in Databricks, only the keys in brackets need their own letter case.
template <bool kFoldsCase>
class JsonPathFinder {
 public:
  std::optional<std::string> operator()(const Arguments& arguments) {
    const auto& path = path_(arguments.Text(1));
    const std::optional<JsonNode> root = ReadJson(arguments.Text(0), JsonDialect::kPaths);
    Texts found;
    escapes_surrogates_ = true;
    if (!path || !root || !Follow(*root, *path, Style::kBare, found)) return std::nullopt;
    return escapes_surrogates_ ? WithSurrogatesEscaped(std::move(found.back())) : std::move(found.back());
  }

 private:
  using Kind = JsonNode::Kind;
  using Path = std::span<const JsonStep>;
  using Texts = std::vector<std::string>;
  /// How a match is written. kBare writes a string without quotes, and kFlattened writes an array as its elements.
  enum class Style : uint8_t { kBare, kQuoted, kFlattened };

  static bool StartsWithAll(Path path) { return !path.empty() && path[0].kind == JsonStep::Kind::kAllElements; }

  bool Follow(const JsonNode& node, Path path, Style style, Texts& found) {
    if (path.empty()) {
      if (style == Style::kFlattened && node.Is(Kind::kArray)) return FollowEach(node, path, style, found) > 0;
      const bool is_bare = style == Style::kBare && node.Is(Kind::kString);
      if (is_bare) escapes_surrogates_ = false;
      found.push_back(is_bare ? node.text : CompactJson(node));
      return true;
    }
    const JsonStep& step = path[0];
    const Path rest = path.subspan(1);
    if (step.kind == JsonStep::Kind::kKey) {
      return node.Is(Kind::kObject) && std::ranges::any_of(node.items, [&](const JsonNode& item) {
               const bool matches =
                   kFoldsCase && !step.is_quoted ? EqualsIgnoreCase(item.key, step.key) : item.key == step.key;
               return matches && !item.Is(Kind::kNull) && Follow(item, rest, style, found);
             });
    }
    if (!node.Is(Kind::kArray)) return false;
    if (StartsWithAll(path)) return FollowAllElements(node, rest, style, found);
    return step.index < node.items.size() &&
           Follow(node.items[step.index], rest, StartsWithAll(rest) ? Style::kQuoted : style, found);
  }

  size_t FollowEach(const JsonNode& array, Path path, Style style, Texts& found) {
    return std::ranges::count_if(array.items, [&](const JsonNode& item) { return Follow(item, path, style, found); });
  }

  /// The outermost wildcard drops its brackets around a single match, and two in a row flatten.
  bool FollowAllElements(const JsonNode& array, Path rest, Style style, Texts& found) {
    const bool is_double = StartsWithAll(rest);
    const Style inner = is_double || style == Style::kFlattened ? Style::kFlattened : Style::kQuoted;
    if (!is_double && style != Style::kQuoted) escapes_surrogates_ = false;
    Texts elements;
    const size_t matches = FollowEach(array, rest.subspan(is_double ? 1 : 0), inner, elements);
    const std::string joined = fmt::format("{}", fmt::join(elements, ","));
    if (is_double || style == Style::kQuoted || matches > 1) {
      found.push_back("[" + joined + "]");
    } else if (matches == 1) {
      found.push_back(joined);
    }
    return matches > 0;
  }

  LastRead<ReadJsonPath> path_;
  bool escapes_surrogates_ = true;
};

std::optional<JsonNode> ReadFirstArgumentAs(const Arguments& arguments, JsonNode::Kind kind) {
  std::optional<JsonNode> root = arguments.IsNull(0) ? std::nullopt : ReadJson(arguments.Text(0), JsonDialect::kPaths);
  if (root && !root->Is(kind)) root.reset();
  return root;
}

Value JsonFields(const Arguments& arguments) {
  const JsonNode object = ReadFirstArgumentAs(arguments, JsonNode::Kind::kObject).value_or(JsonNode());
  Value::Items fields(arguments.size() - 1);
  for (const JsonNode& item : object.items) {
    if (item.Is(JsonNode::Kind::kNull)) continue;
    for (size_t index = 1; index < arguments.size(); ++index) {
      if (!arguments.IsNull(index) && arguments.Text(index) == item.key) fields[index - 1] = Value(TextOfJson(item));
    }
  }
  return Value(std::move(fields));
}

std::optional<int64_t> JsonArrayLength(const Arguments& arguments) {
  const std::optional<JsonNode> array = ReadFirstArgumentAs(arguments, JsonNode::Kind::kArray);
  return array ? std::optional(std::ssize(array->items)) : std::nullopt;
}

Value JsonObjectKeys(const Arguments& arguments) {
  const std::optional<JsonNode> object = ReadFirstArgumentAs(arguments, JsonNode::Kind::kObject);
  if (!object) return {};
  Value::Items keys;
  for (const JsonNode& item : object->items) keys.emplace_back(item.key);
  return Value(std::move(keys));
}

constexpr Kernel kJsonKernels[] = {
    {"get_json_object", StrictObject<JsonPathFinder<false>>, Raises::kNever},
    {"json_path", StrictObject<JsonPathFinder<true>>, Raises::kNever},
    {"json_fields", Lenient<JsonFields>},
    {"json_array_length", Strict<JsonArrayLength>},
    {"json_object_keys", Strict<JsonObjectKeys>},
};

}  // namespace

KernelTable JsonKernels() { return kJsonKernels; }

}  // namespace mlv::kernels
