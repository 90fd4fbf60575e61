#include "ingest/folder/untyped.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "base/text.h"
#include "engine/engine.h"
#include "formats/column_set.h"
#include "lake/files/queried_rows.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "plan/functions/resolve.h"
#include "sql/parser.h"

namespace mlv::ingest {
namespace {

bool HasParts(const DataType& type) { return type.Is(TypeId::kStruct) || type.Is(TypeId::kArray); }

std::string PathOfPart(const std::string& path, const DataType& whole, const Field& part) {
  return whole.Is(TypeId::kArray) ? path + "[]" : path + "." + Quote(part.name);
}

/// Returns a lambda parameter for an array's element, which differs from those of the arrays around it.
std::string ElementName(const std::string& path) { return fmt::format("element_{}", path.size()); }

struct TextPart {
  std::string path;
  /// SQL that is true for a row in which the part has a value.
  std::string has_value;
};

/// `value` is SQL for the part at `path`.
std::vector<TextPart> TextPartsOf(const DataType& type, const std::string& path, const std::string& value) {
  if (type.Is(TypeId::kString)) return {{.path = path, .has_value = value + " IS NOT NULL"}};
  if (!HasParts(type)) return {};
  const bool is_array = type.Is(TypeId::kArray);
  std::vector<TextPart> parts;
  for (const Field& field : type.fields()) {
    const std::string inner = is_array ? ElementName(path) : value + "." + Quote(field.name);
    for (TextPart& part : TextPartsOf(field.type, PathOfPart(path, type, field), inner)) {
      if (is_array) part.has_value = fmt::format("exists({}, {} -> {})", value, inner, part.has_value);
      parts.push_back(std::move(part));
    }
  }
  return parts;
}

DataType ReplaceAt(const DataType& type, const std::string& path, const PartPaths& parts, const DataType& replacement) {
  if (parts.contains(path)) return replacement;
  if (!HasParts(type)) return type;
  Schema fields = type.fields();
  for (Field& field : fields) field.type = ReplaceAt(field.type, PathOfPart(path, type, field), parts, replacement);
  return type.WithFields(std::move(fields));
}

std::string RetypingSql(const DataType& wanted, const std::string& path, const std::string& value,
                        const PartPaths& untyped) {
  if (untyped.contains(path)) return fmt::format("CAST(NULL AS {})", wanted.ToSql());
  if (ReplaceAt(wanted, path, untyped, TypeId::kString) == wanted) return value;
  if (wanted.Is(TypeId::kArray)) {
    const std::string element = ElementName(path);
    return fmt::format("transform({}, {} -> {})", value, element,
                       RetypingSql(wanted.element(), path + "[]", element, untyped));
  }
  std::vector<std::string> fields;
  for (const Field& field : wanted.fields()) {
    const std::string inner = value + "." + Quote(field.name);
    fields.push_back(QuoteString(field.name) + ", " +
                     RetypingSql(field.type, PathOfPart(path, wanted, field), inner, untyped));
  }
  return fmt::format("CASE WHEN {} IS NOT NULL THEN named_struct({}) END", value, fmt::join(fields, ", "));
}

plan::ExpressionPtr BindOver(const plan::Column& column, const std::string& sql) {
  return plan::BindExpression(*sql::ParseExpression(sql), {{.columns = {column}}}, {});
}

}  // namespace

PartPaths InferredText(const Schema& ingested, const FolderSettings& settings) {
  std::set<std::string> given{formats::NameKey(lake::kFilePathColumn),
                              formats::NameKey(settings.options.rescued_column),
                              formats::NameKey(settings.options.corrupt_record_column)};
  for (const Field& column : settings.declared) {
    if (!column.type.Is(TypeId::kNull)) given.insert(formats::NameKey(column.name));
  }
  PartPaths paths;
  for (const Field& column : ingested) {
    if (given.contains(formats::NameKey(column.name))) continue;
    for (const TextPart& part : TextPartsOf(column.type, Quote(column.name), "")) paths.insert(part.path);
  }
  return paths;
}

PartPaths FindUntyped(lake::Lake& lake, const plan::TablePtr& rows, const PartPaths& parts) {
  if (parts.empty()) return {};
  const plan::PlanPtr scan = plan::MakeScan(rows);
  std::vector<std::string> paths;
  plan::Expressions counts;
  for (const plan::Column& column : scan->columns) {
    for (const TextPart& part : TextPartsOf(column.type, Quote(column.name), Quote(column.name))) {
      if (!parts.contains(part.path)) continue;
      paths.push_back(part.path);
      counts.push_back(plan::MakeCall("count_if", {BindOver(column, part.has_value)}));
    }
  }
  const Row values = lake.engine().Collect({.plan = plan::MakeAggregate(scan, {}, std::move(counts))}).at(0);
  PartPaths untyped;
  for (size_t index = 0; index < paths.size(); ++index) {
    if (values[index].integer() == 0) untyped.insert(paths[index]);
  }
  return untyped;
}

DataType ReplaceParts(const Field& column, const PartPaths& parts, const DataType& replacement) {
  return ReplaceAt(column.type, Quote(column.name), parts, replacement);
}

plan::ExpressionPtr RetypeUntyped(const plan::Column& column, const PartPaths& untyped, const DataType& wanted) {
  return BindOver(column, RetypingSql(wanted, Quote(column.name), Quote(column.name), untyped));
}

}  // namespace mlv::ingest
