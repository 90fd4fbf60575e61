#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/text.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "plan/functions/registry.h"
#include "sql/parser.h"
#include "state/ingested_files.h"
#include "state/ingested_rows.h"
#include "statements/details.h"
#include "statements/execute.h"
#include "statements/information_schema.h"

namespace mlv::statements {
namespace {

bool MatchesStars(std::string_view text, std::string_view pattern) {
  const std::vector<std::string_view> pieces = Split(pattern, '*');
  if (pieces.size() <= 1) return text == pattern;
  if (!text.starts_with(pieces.front())) return false;
  text.remove_prefix(pieces.front().size());
  for (size_t index = 1; index + 1 < pieces.size(); ++index) {
    const size_t found = text.find(pieces[index]);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + pieces[index].size());
  }
  return text.ends_with(pieces.back());
}

bool MatchesPattern(std::string_view name, const std::optional<std::string>& pattern) {
  if (!pattern) return true;
  const std::string folded = ToLower(*pattern);
  return std::ranges::any_of(Split(folded, '|'),
                             [&](std::string_view choice) { return MatchesStars(name, Trim(choice)); });
}

std::vector<lake::ObjectPtr> ListInSchema(Context& context, const ast::QualifiedName& schema) {
  ast::QualifiedName member = schema;
  member.parts.emplace_back("any");
  const lake::ObjectName name = At(schema.position, [&] {
    return context.catalog().NameOf({.name = member, .default_schema = context.session().schema});
  });
  if (!name.is_attached()) return context.catalog().List(context.GetSchema(schema));
  context.RequireWholeLake("other lakes");
  return At(schema.position, [&] {
    lake::Catalog& other = context.catalog().Of(name.lake);
    lake::RequireSchema(other.lake().root(), name.schema);
    std::vector<lake::ObjectPtr> objects = other.List(name.schema);
    for (lake::ObjectPtr& object : objects)
      object = context.catalog().GetReadable({name.schema, object->name.name, name.lake});
    return objects;
  });
}

template <typename Show>
std::vector<lake::ObjectPtr> ListShown(Context& context, const Show& statement) {
  std::vector<lake::ObjectPtr> objects =
      statement.schema ? ListInSchema(context, *statement.schema) : context.catalog().List(context.session().schema);
  std::erase_if(objects, [&](const lake::ObjectPtr& object) {
    return !MatchesPattern(object->name.name, statement.pattern) || !context.session().MaySee(object->name);
  });
  return objects;
}

Schema ListingColumns(const std::string& name_column) {
  Schema columns = TextColumns({"namespace", name_column});
  columns.push_back({.name = "isTemporary", .type = TypeId::kBoolean});
  return columns;
}

Row ListingRow(const lake::Object& object) {
  return {Value(object.name.schema), Value(object.name.name), Value(false)};
}

void AddTemporaryViews(const Context& context, const std::optional<std::string>& pattern, std::vector<Row>& rows) {
  for (const auto& [name, view] : context.session().temporary_views) {
    if (MatchesPattern(name, pattern) && !name.ends_with(ast::kFunctionSuffix))
      rows.push_back({Value(""), Value(name), Value(true)});
  }
}

// dbt takes an object's kind and columns from this text.
std::string InformationOf(lake::Catalog& catalog, const lake::Object& object) {
  std::string text;
  for (const auto& [label, value] : DetailsOf(catalog.lake(), object)) text += fmt::format("{}: {}\n", label, value);
  text += "Schema: root\n";
  for (const Field& column : ColumnsOfObject(catalog, object))
    text += fmt::format(" |-- {}: {} (nullable = {})\n", column.name, column.type.ToString(), column.nullable);
  return text;
}

}  // namespace

void Execute(Context& context, const ast::ShowSchemas& statement) {
  if (const auto& name = statement.lake) context.SchemaOf({Concatenate(name->parts, {"any"}), name->position});
  std::vector<Row> rows;
  for (const std::string& schema : lake::ListSchemas(context.lake().root())) {
    if (MatchesPattern(schema, statement.pattern) && context.session().MaySee(schema)) rows.push_back({Value(schema)});
  }
  context.Show(TextColumns({"namespace"}), rows);
}

void Execute(Context& context, const ast::ShowTables& statement) {
  Schema columns = ListingColumns("tableName");
  std::vector<Row> rows;
  for (const lake::ObjectPtr& object : ListShown(context, statement)) {
    if (lake::IsPrivate(object->properties) || object->name.is_of_function()) continue;
    rows.push_back(ListingRow(*object));
    if (statement.extended) rows.back().emplace_back(InformationOf(context.catalog(), *object));
  }
  AddTemporaryViews(context, statement.pattern, rows);
  if (statement.extended) columns.push_back({.name = "information", .type = TypeId::kString});
  for (Row& row : rows) row.resize(columns.size(), Value("Type: VIEW\n"));
  context.Show(columns, rows);
}

void Execute(Context& context, const ast::ShowViews& statement) {
  std::vector<Row> rows;
  for (const lake::ObjectPtr& object : ListShown(context, statement)) {
    if (object->kind == lake::ObjectKind::kPlainView && !object->name.is_of_function())
      rows.push_back(ListingRow(*object));
  }
  AddTemporaryViews(context, statement.pattern, rows);
  context.Show(ListingColumns("viewName"), rows);
}

void Execute(Context& context, const ast::ShowLakeViews& statement) {
  std::vector<Row> rows;
  for (const lake::ObjectPtr& object : ListShown(context, statement)) {
    if (object->kind != lake::ObjectKind::kMaterializedView) continue;
    rows.push_back({Value(object->name.schema), Value(object->name.name)});
  }
  context.Show(TextColumns({"namespace", "name"}), rows);
}

void Execute(Context& context, const ast::ShowProperties& statement) {
  const lake::ObjectPtr object = context.GetReadable(statement.table);
  if (object->fault && !object->snapshot) throw Error(*object->fault);
  std::vector<Row> rows;
  if (!statement.key) {
    for (const auto& [key, value] : UserProperties(*object)) rows.push_back({Value(key), Value(value)});
  } else if (const auto found = object->properties.find(*statement.key); found != object->properties.end()) {
    rows.push_back({Value(found->first), Value(found->second)});
  } else {
    rows.push_back({Value(*statement.key), Value()});
  }
  context.Show(TextColumns({"key", "value"}), rows);
}

void Execute(Context& context, const ast::ShowFiles& statement) {
  const lake::ObjectPtr view = At(statement.name.position, [&] {
    return context.catalog().GetReadableView(context.NameInAnyLake(statement.name));
  });
  const lake::Record record = lake::ReadRecord(*view->RequireSnapshot()).value_or(lake::Record());
  std::vector<Row> rows;
  for (const auto& [slot, ingested] : record.ingested) {
    const state::Manifest manifest =
        state::ReadManifest(state::FolderOfIngested(view->place, slot), ingested).value_or(state::Manifest());
    for (const state::IngestedFile& file : manifest.files)
      rows.push_back({Value(file.path), Value(file.is_gone ? "gone" : "taken"), Value(file.bytes.size), Value()});
    for (const state::BadFile& file : manifest.set_aside)
      rows.push_back({Value(file.path), Value("set aside"), Value(file.bytes.size), Value(file.fault)});
  }
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return row[0].text(); });
  context.Show(sql::ParseSchema("path STRING, status STRING, size BIGINT, fault STRING"), rows);
}

void Execute(Context& context, const ast::ShowFunctions& statement) {
  std::vector<Row> rows;
  const auto add = [&](const std::string& prefix, std::string_view name) {
    if (MatchesPattern(name, statement.pattern)) rows.push_back({Value(prefix + std::string(name))});
  };
  const auto add_own = [&](const std::string& prefix, std::string_view name) {
    if (statement.has_user_defined && name.ends_with(ast::kFunctionSuffix))
      add(prefix, name.substr(0, name.size() - ast::kFunctionSuffix.size()));
  };
  for (const std::string& name : plan::FunctionNames()) {
    if (statement.has_built_in) add("", name);
  }
  for (const auto& [name, view] : context.session().temporary_views) add_own("", name);
  for (const lake::ObjectPtr& object : context.catalog().List(context.session().schema)) {
    if (context.session().MaySee(object->name)) add_own(object->name.schema + ".", object->name.name);
  }
  context.Show(TextColumns({"function"}), rows);
}

}  // namespace mlv::statements
