#include "lake/object_name.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error_code.h"
#include "base/text.h"
#include "sql/query.h"

namespace mlv::lake {
namespace {

constexpr size_t kMaxNameBytes = 255;

// A period would make "schema.name" ambiguous; the rest mean something in a path, a URL or a file pattern.
bool IsForbiddenInName(char character) {
  return static_cast<unsigned char>(character) < 0x20U ||
         std::string_view("./\\:*?[]\"'`<>|#%").find(character) != std::string_view::npos;
}

}  // namespace

std::vector<std::string> ObjectName::Parts() const {
  std::vector<std::string> parts;
  if (is_attached()) {
    for (const std::string_view part : Split(lake, '.')) parts.emplace_back(part);
  }
  if (!schema.empty()) parts.push_back(schema);
  parts.push_back(name);
  return parts;
}

std::string ObjectName::ToString() const { return fmt::to_string(fmt::join(Parts(), ".")); }

std::string ObjectName::Quoted() const {
  return fmt::to_string(fmt::join(Parts() | std::views::transform(Quote), "."));
}

std::string ObjectName::ToSql() const {
  return fmt::to_string(fmt::join(Parts() | std::views::transform(QuoteIfNeeded), "."));
}

bool ObjectName::is_of_function() const { return !schema.empty() && name.ends_with(ast::kFunctionSuffix); }

std::string ObjectName::ToFunctionSql() const {
  return ObjectName{schema, name.substr(0, name.size() - ast::kFunctionSuffix.size()), lake}.ToSql();
}

std::string JoinNames(std::span<const ObjectName> names, std::string_view separator) {
  return fmt::to_string(fmt::join(names | std::views::transform(&ObjectName::ToString), separator));
}

bool IsValidNamePart(std::string_view part) {
  return !part.empty() && part.size() <= kMaxNameBytes && Trim(part) == part &&
         std::ranges::none_of(part, IsForbiddenInName) && !EqualsIgnoreCase(part, "_delta_log");
}

std::string FoldNamePart(std::string_view part) {
  if (IsValidNamePart(part)) return ToLower(part);
  throw Error({.code = ErrorCode::kInvalidName,
               .message = fmt::format("{} cannot be the name of a schema, table or view", Quote(part)),
               .hint = "A name is a folder's name too: 1 to 255 bytes, with no space at either end and none of "
                       ". / \\ : * ? [ ] \" ' ` < > | # %"});
}

}  // namespace mlv::lake
