#include "project/testing/written_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "lake/columns.h"
#include "plan/binder.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "project/testing/exact_values.h"

namespace mlv::project::testing {
namespace {

struct Cell {
  Value value;
  DataType type;
  Position position;
};

/// The result of a clause's query, before it is converted to the types of the target columns.
struct Grid {
  /// The query's columns. Empty for VALUES.
  Schema columns;
  std::vector<std::vector<Cell>> rows;
};

const ast::Values* FindBareValues(const ast::Query& query) {
  const bool is_bare = query.with.empty() && query.order_by.empty() && !query.limit && !query.offset;
  return is_bare ? std::get_if<ast::Values>(&query.body) : nullptr;
}

Cell ComputeCell(const ast::Expression& written, Sandbox& sandbox, const plan::BindContext& context) {
  return statements::At(written.position, [&] {
    const plan::ExpressionPtr bound = plan::BindExpression(written, {}, context);
    std::optional<Value> value = plan::EvaluateConstant(bound);
    if (!value) value = sandbox.Collect(plan::MakeProject(plan::MakeValues({}, {Row()}), {bound}, {"cell"})).rows[0][0];
    return Cell{.value = std::move(*value), .type = bound->type, .position = written.position};
  });
}

/// Computes a query. As in an INSERT, the cells of VALUES are computed one by one, so they need no common type.
Grid ComputeGrid(const ast::Query& query, Sandbox& sandbox, const plan::BindContext& context) {
  Grid grid;
  if (const ast::Values* values = FindBareValues(query)) {
    for (const std::vector<ast::ExpressionPtr>& row : values->rows) {
      std::vector<Cell>& cells = grid.rows.emplace_back();
      for (const ast::ExpressionPtr& cell : row) cells.push_back(ComputeCell(*cell, sandbox, context));
    }
    return grid;
  }
  Rows result = statements::At(query.position, [&] { return sandbox.Collect(plan::BindQuery(query, context)); });
  grid.columns = result.columns;
  for (Row& row : result.rows) {
    std::vector<Cell>& cells = grid.rows.emplace_back();
    for (Value& value : row) cells.push_back({std::move(value), grid.columns[cells.size()].type, query.position});
  }
  return grid;
}

std::vector<ast::TestColumn> TargetColumns(const ast::TestRows& written, const Grid& grid, const Shape& shape,
                                           const std::string& owner) {
  if (!written.columns.empty()) return written.columns;
  const Position position = written.query ? written.query->position : Position();
  if (written.query && grid.columns.empty() && !shape.is_complete) {
    throw Error({.code = ErrorCode::kInvalidProject,
                 .message = fmt::format("the project does not tell which columns {} has", owner),
                 .position = position,
                 .hint = "Name them before VALUES, as in (id, amount) VALUES (1, 10.00)."});
  }
  const auto is_unknown = [&](const Field& field) {
    return shape.is_complete && !FindField(shape.columns, field.name);
  };
  if (const auto unknown = std::ranges::find_if(grid.columns, is_unknown); unknown != grid.columns.end()) {
    throw Error(
        {.code = ErrorCode::kUnresolvedColumn,
         .message = fmt::format("{} has no column {}", owner, Quote(unknown->name)),
         .position = position,
         .hint = "A query's columns go by their names. Give them others with AS, or list the names before it."});
  }
  std::vector<ast::TestColumn> columns;
  for (const Field& field : grid.columns.empty() ? shape.columns : grid.columns)
    columns.push_back({.name = {field.name, position}});
  return columns;
}

void RequireWidth(const ast::TestRows& written, const Grid& grid, const Schema& columns) {
  const auto require = [&](size_t width, Position position) {
    if (width == columns.size()) return;
    throw Error({.code = ErrorCode::kColumnCountMismatch,
                 .message = fmt::format("this has {} for {}", Counted(static_cast<int64_t>(width), "value"),
                                        Counted(std::ssize(columns), "column")),
                 .position = position,
                 .hint = fmt::format("The columns to fill are {}.", QuoteAll(FieldNames(columns)))});
  };
  if (!grid.columns.empty()) require(grid.columns.size(), written.query->position);
  for (const std::vector<Cell>& row : grid.rows) require(row.size(), row[0].position);
}

Field FindWrittenColumn(const ast::TestColumn& written, const Shape& shape, const std::string& owner) {
  if (!shape.is_complete && !FindField(shape.columns, written.name.name))
    return {.name = written.name.name, .type = written.type.value_or(DataType())};
  const Field& known = shape.columns[lake::RequireColumn(shape.columns, written.name.name, owner)];
  if (written.type && *written.type != known.type && !known.type.Is(TypeId::kNull)) {
    throw Error(ErrorCode::kTypeMismatch, fmt::format("column {} of {} is {}, not {}", Quote(known.name), owner,
                                                      known.type.ToSql(), written.type->ToSql()));
  }
  return {.name = known.name, .type = written.type.value_or(known.type)};
}

/// Infers a column's type. Strings count only if there is nothing else, so one DATE literal makes the other cells
/// dates.
DataType TypeOfCells(const Grid& grid, size_t column, const plan::Settings& settings) {
  if (!grid.columns.empty()) return grid.columns[column].type;
  DataType type;
  bool has_text = false;
  for (const std::vector<Cell>& row : grid.rows) {
    has_text = has_text || row[column].type.Is(TypeId::kString);
    if (row[column].type.Is(TypeId::kString)) continue;
    // A cell that has nothing in common with the others is refused when it is converted.
    type =
        plan::CommonType(std::vector{type, row[column].type}, settings, plan::StringPromotion::kRefused).value_or(type);
  }
  return has_text && type.Is(TypeId::kNull) ? TypeId::kString : type;
}

Value ConvertCell(const Cell& cell, const Field& column, TimeZone zone) {
  if (std::optional<Value> value = ConvertExactly(cell.value, cell.type, column.type, zone)) return std::move(*value);
  const std::string text = ToValidUtf8(FormatValue(cell.value, cell.type, zone));
  throw Error({.code = ErrorCode::kTypeMismatch,
               .message = fmt::format("the {} column {} cannot hold the {} {}", column.type.ToSql(), Quote(column.name),
                                      cell.type.ToSql(), cell.type.Is(TypeId::kString) ? QuoteString(text) : text),
               .position = cell.position,
               .hint = "A test's values are never rounded or cut short. Text goes in quotes, and numbers do not."});
}

}  // namespace

Rows ComputeWrittenRows(const ast::TestRows& written, const Shape& shape, const std::string& owner, Sandbox& sandbox,
                        const plan::BindContext& context) {
  const Grid grid = written.query ? ComputeGrid(*written.query, sandbox, context) : Grid();
  Rows result;
  for (const ast::TestColumn& column : TargetColumns(written, grid, shape, owner)) {
    statements::At(column.name.position, [&] {
      if (FindField(result.columns, column.name.name))
        throw Error(ErrorCode::kDuplicateColumn, fmt::format("column {} is named twice", Quote(column.name.name)));
      result.columns.push_back(FindWrittenColumn(column, shape, owner));
    });
  }
  RequireWidth(written, grid, result.columns);
  for (size_t index = 0; index < result.columns.size(); ++index) {
    DataType& type = result.columns[index].type;
    if (type.Is(TypeId::kNull)) type = TypeOfCells(grid, index, context.settings);
  }
  const TimeZone zone = TimeZone::Get(context.settings.time_zone);
  for (const std::vector<Cell>& cells : grid.rows) {
    Row& row = result.rows.emplace_back();
    for (const Cell& cell : cells) row.push_back(ConvertCell(cell, result.columns[row.size()], zone));
  }
  return result;
}

}  // namespace mlv::project::testing
