#include "project/testing/shapes.h"

#include <algorithm>
#include <vector>

#include "base/error_code.h"
#include "ingest/folder/settings.h"
#include "lake/files/queried_rows.h"
#include "project/testing/outline.h"
#include "sql/table_names.h"
#include "statements/declarations.h"

namespace mlv::project::testing {
namespace {

void AddWrittenColumns(const ast::Expression& item, Shape& shape) {
  const auto* alias = std::get_if<ast::Alias>(&item.node);
  const auto* cast = std::get_if<ast::Cast>(alias != nullptr ? &alias->operand->node : &item.node);
  const DataType type = cast != nullptr ? cast->type : DataType();
  if (alias != nullptr) {
    for (const ast::Identifier& name : alias->names) shape.columns.push_back({.name = name.name, .type = type});
  } else if (const auto* column =
                 std::get_if<ast::ColumnReference>(cast != nullptr ? &cast->operand->node : &item.node)) {
    shape.columns.push_back({.name = column->parts.back(), .type = type});
  } else {
    shape.is_complete = false;
  }
}

Shape WithoutTypes(Shape shape) {
  for (Field& column : shape.columns) column.type = DataType();
  return shape;
}

/// The names that a query gives its columns, and the types that it casts them to.
Shape WrittenShape(const ast::Query& query) {
  if (const auto* inner = std::get_if<ast::QueryPtr>(&query.body)) return WrittenShape(**inner);
  if (const auto* operation = std::get_if<ast::SetOperation>(&query.body))
    return WithoutTypes(WrittenShape(*operation->inputs[0]));
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr) return {};
  Shape shape{.is_complete = true};
  for (const ast::ExpressionPtr& item : select->items) AddWrittenColumns(*item, shape);
  return shape;
}

Shape WrittenShape(const Declaration& view) {
  const auto* plain = std::get_if<ast::CreateView>(&view.statement.node);
  if (plain == nullptr || plain->columns.empty()) return QueryOf(view) ? WrittenShape(*QueryOf(view)) : Shape();
  Shape shape{.is_complete = true};
  for (const ast::Identifier& column : plain->columns) shape.columns.push_back({.name = column.name});
  return shape;
}

}  // namespace

const Shape& ShapeFinder::Of(const lake::ObjectName& name) {
  if (shapes_.contains(name)) return shapes_.at(name);
  std::set<lake::ObjectName> needed = outline_.Upstream(name);
  needed.insert(name);
  for (const lake::ObjectName& next : outline_.InDependencyOrder(needed)) {
    const Declaration* declaration = FindDeclaration(project_, next);
    if (!shapes_.contains(next)) shapes_.emplace(next, declaration != nullptr ? Find(*declaration) : Shape());
  }
  return shapes_.at(name);
}

Shape ShapeFinder::OfFiles(const Declaration& view) {
  Schema columns = view.InContext(typed_, [&](const statements::Context& context) {
    const refresh::NewView declared = view.DeclareView(context);
    if (declared.bound.definition.files)
      return ingest::SettingsOf(declared.bound.definition, declared.properties).declared;
    for (const ast::QueryPtr& query : QueriesOf(view)) {
      for (const ast::FileRead& files : sql::FilesNamedIn(*query))
        return lake::ParseFileQuery(context.lake(), {.files = files, .time_zone = "UTC"}, "csv").declared;
    }
    return Schema();
  });
  columns.push_back({.name = lake::kFilePathColumn, .type = TypeId::kString});
  return {.columns = columns};
}

Shape ShapeFinder::Find(const Declaration& declaration) {
  const lake::ObjectName& name = declaration.name;
  const std::vector<lake::ObjectName>& sources = outline_.Get(name).sources;
  if (!std::ranges::all_of(sources, [&](const auto& source) { return bound_.contains(source); }))
    return WrittenShape(declaration);
  const bool is_open = ReadsFiles(declaration) ||
                       std::ranges::any_of(sources, [&](const auto& source) { return open_.contains(source); });
  Schema columns;
  try {
    const auto* table = std::get_if<ast::CreateTable>(&declaration.statement.node);
    if (table != nullptr && table->clauses.location) return {};
    columns = table != nullptr ? statements::FieldsOf(table->columns) : Bind(declaration);
  } catch (const Error& error) {
    if (!is_open || error.code() == ErrorCode::kCancelled) throw;
    return WrittenShape(declaration);
  }
  typed_.Give(name, {.columns = columns});
  bound_.insert(name);
  const bool is_complete = !is_open || WrittenShape(declaration).is_complete;
  if (!is_complete) open_.insert(name);
  return {.columns = columns, .is_complete = is_complete};
}

Schema ShapeFinder::Bind(const Declaration& view) {
  if (ReadsFiles(view)) typed_.Give(view.name, {.columns = OfFiles(view).columns});
  if (view.kind == lake::ObjectKind::kMaterializedView) return typed_.BindLakeView(view).bound.schema;
  typed_.AddPlainView(view);
  return plan::SchemaOf(*typed_.PlanAllRows(view.name));
}

}  // namespace mlv::project::testing
