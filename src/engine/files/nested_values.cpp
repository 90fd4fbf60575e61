#include "engine/files/nested_values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/variant.h"
#include "delta/columns.h"
#include "duck/quoting.h"

namespace mlv::engine {
namespace {

std::string JoinVariantSql(const std::string& parts) {
  return fmt::format(
      "(encode(printf('%0{1}x', octet_length(struct_extract({0}, 'metadata')))) || struct_extract({0}, 'metadata') || "
      "struct_extract({0}, 'value'))",
      parts, kDigitsOfMetadataLength);
}

std::string SplitVariantSql(const std::string& variant) {
  const std::string end =
      fmt::format("{1} + CAST('0x' || decode(({0})[:{1}]) AS BIGINT)", variant, kDigitsOfMetadataLength);
  return fmt::format("CASE WHEN {0} IS NOT NULL THEN {{'value': ({0})[{1} + 1:], 'metadata': ({0})[{2}:{1}]}} END",
                     variant, end, kDigitsOfMetadataLength + 1);
}

std::vector<std::string> FieldIdEntries(const Schema& fields) {
  std::vector<std::string> entries;
  for (const Field& field : fields) {
    std::vector<std::string> members = FieldIdEntries(field.type.fields());
    if (const auto id = delta::FindFieldId(field)) members.push_back(fmt::format("__duckdb_field_id: {}", *id));
    if (members.empty()) continue;
    entries.push_back(fmt::format("{}: {{{}}}", duck::StringLiteral(field.name), fmt::join(members, ", ")));
  }
  return entries;
}

}  // namespace

std::string RenameFields(const std::string& value, const DataType& from, const DataType& to,
                         const LeafConversion& convert, int depth) {
  if (from.id() != to.id() && (from.Is(TypeId::kVariant) || to.Is(TypeId::kVariant)))
    return to.Is(TypeId::kVariant) ? JoinVariantSql(value) : SplitVariantSql(value);
  if (convert && !to.IsNested()) return convert(value, to);
  if (!convert && duck::TypeName(from) == duck::TypeName(to)) return value;
  const std::string item = fmt::format("item{}", depth);
  const auto child = [&](const std::string& access, size_t index) {
    return RenameFields(access, from.fields()[index].type, to.fields()[index].type, convert, depth + 1);
  };
  if (to.Is(TypeId::kArray)) return fmt::format("list_transform({}, lambda {}: {})", value, item, child(item, 0));
  if (to.Is(TypeId::kMap)) {
    return fmt::format("map_from_entries(list_transform(map_entries({}), lambda {}: {{'key': {}, 'value': {}}}))",
                       value, item, child(fmt::format("struct_extract({}, 'key')", item), 0),
                       child(fmt::format("struct_extract({}, 'value')", item), 1));
  }
  std::vector<std::string> members;
  for (size_t i = 0; i < to.fields().size(); ++i) {
    const std::string access = fmt::format("struct_extract_at({}, {})", value, i + 1);
    members.push_back(fmt::format("{}: {}", duck::StringLiteral(to.fields()[i].name), child(access, i)));
  }
  return fmt::format("CASE WHEN {} IS NOT NULL THEN {{{}}} END", value, fmt::join(members, ", "));
}

std::string FieldIdsSql(const Schema& fields) {
  const std::vector<std::string> entries = FieldIdEntries(fields);
  return entries.empty() ? "" : fmt::format("{{{}}}", fmt::join(entries, ", "));
}

}  // namespace mlv::engine
