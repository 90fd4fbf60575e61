#include "lake/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/binder.h"
#include "plan/binder/inlined_views.h"
#include "plan/coercion.h"
#include "plan/collations.h"
#include "plan/declared_text.h"
#include "sql/parser.h"

namespace mlv::lake {
namespace {

DataType StorableType(const DataType& type) {
  if (type.Is(TypeId::kNull)) return TypeId::kString;
  if (type.Is(TypeId::kArray)) return DataType::Array(StorableType(type.element()));
  if (type.Is(TypeId::kMap)) return DataType::Map(StorableType(type.key()), StorableType(type.value()));
  if (type.Is(TypeId::kStruct)) return DataType::Struct(StorableColumns(type.fields()));
  return type;
}

}  // namespace

void RefuseDuplicateColumns(const Schema& schema) {
  std::set<std::string> seen;
  for (const Field& field : schema) {
    if (seen.insert(ToLower(field.name)).second) continue;
    throw Error({.code = ErrorCode::kDuplicateColumn,
                 .message = "there are two columns named " + Quote(field.name),
                 .hint = "Give one of them another name, or leave it out. In a query, use AS or `* EXCEPT (column)`."});
  }
}

size_t RequireColumn(const Schema& schema, std::string_view name, std::string_view owner) {
  if (const auto index = FindField(schema, name)) return *index;
  throw Error({.code = ErrorCode::kUnresolvedColumn,
               .message = fmt::format("{} has no column {}", owner, Quote(name)),
               .hint = SuggestNames(name, FieldNames(schema))});
}

std::vector<std::string> RequireColumns(const Schema& schema, std::span<const std::string> names,
                                        std::string_view owner) {
  std::vector<std::string> found;
  std::set<size_t> seen;
  for (const std::string& name : names) {
    const size_t index = RequireColumn(schema, name, owner);
    if (!seen.insert(index).second) {
      throw Error(ErrorCode::kDuplicateColumn, fmt::format("column {} is named twice", Quote(name)));
    }
    found.push_back(schema[index].name);
  }
  return found;
}

Schema StorableColumns(const Schema& schema) {
  RefuseDuplicateColumns(schema);
  Schema storable;
  for (const Field& field : schema) {
    // The stored column would have no collation, so its readers would compare it in another way than Spark does.
    if (field.type.Contains(TextKind::kCollated)) plan::ThrowCollated("storing", field.name);
    storable.push_back({.name = field.name, .type = StorableType(field.type)});
  }
  return storable;
}

plan::PlanPtr ConvertColumns(plan::PlanPtr plan, const Schema& storable) {
  plan = plan::WithPaddedChars(std::move(plan));
  if (HaveSameColumns(plan::SchemaOf(*plan), storable)) return plan;
  plan::Expressions values = plan::MakeReferences(plan->columns);
  for (size_t index = 0; index < values.size(); ++index) {
    values[index] = plan::MakeCast(values[index], storable[index].type, CastMode::kLegacy, "UTC");
  }
  return plan::MakeProject(std::move(plan), std::move(values), FieldNames(storable));
}

plan::PlanPtr MatchColumns(plan::PlanPtr plan, const Schema& table, const ObjectName& name,
                           const plan::Settings& settings) {
  const Schema given = plan::SchemaOf(*plan);
  if (HaveSameColumns(given, table)) return plan::WithPaddedChars(std::move(plan));
  RefuseDuplicateColumns(given);
  RequireColumns(table, FieldNames(given), name.Quoted());
  plan::Expressions values;
  for (const Field& field : table) {
    const auto index = FindField(given, field.name);
    values.push_back(index ? plan::CastForStore(plan::MakeReference(plan->columns[*index]), field, settings)
                           : plan::MakeLiteral(Value(), field.type));
  }
  return plan::MakeProject(std::move(plan), std::move(values), FieldNames(table));
}

Schema NameColumns(Schema schema, std::span<const std::string> names) {
  if (!names.empty() && names.size() != schema.size()) {
    throw Error(ErrorCode::kColumnCountMismatch, fmt::format("the view names {}, but its query has {}",
                                                             Counted(std::ssize(names), "column"), schema.size()));
  }
  for (size_t index = 0; index < names.size(); ++index) schema[index].name = names[index];
  RefuseDuplicateColumns(schema);
  return schema;
}

Schema ColumnsOf(const plan::InlineView& view, plan::Catalog& catalog) {
  try {
    const plan::PlanPtr plan =
        plan::BindQuery(*sql::ParseQuery(view.query), {.catalog = view.catalog ? view.catalog.get() : &catalog,
                                                       .settings = view.settings,
                                                       .default_schema = view.default_schema});
    return NameColumns(plan::SchemaOf(*plan::KeepQueryColumns(plan, view.query_columns)), view.columns);
  } catch (Error& error) {
    error.Locate(view.query, fmt::format("view {}", fmt::join(view.name, ".")));
    throw;
  }
}

}  // namespace mlv::lake
