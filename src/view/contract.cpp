#include "view/contract.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "base/widening.h"
#include "lake/columns.h"
#include "plan/binder.h"
#include "plan/conform.h"
#include "plan/declared_text.h"
#include "sql/parser.h"

namespace mlv::view {
namespace {

[[noreturn]] void RefuseBreach(std::string message, std::string hint) {
  throw Error({.code = ErrorCode::kSchemaMismatch, .message = std::move(message), .hint = std::move(hint)});
}

/// Whether the conversion either keeps each value exactly or fails because it is too large. A DOUBLE takes any number.
bool Fits(const DataType& given, const DataType& declared) {
  if (WiderType(declared, given) == declared) return true;
  if (given.IsNumeric() && declared.IsNumeric())
    return declared.Is(TypeId::kDouble) ||
           (!given.IsFloating() && !declared.IsFloating() && given.scale() <= declared.scale());
  if (!given.IsNested() || given.id() != declared.id()) return false;
  return std::ranges::all_of(given.fields(), [&](const Field& field) {
    const std::optional<size_t> index = FindField(declared.fields(), field.name);
    return index && Fits(field.type, declared.fields()[*index].type);
  });
}

plan::ExpressionPtr AsDeclared(const plan::ExpressionPtr& value, const Field& column, const plan::Settings& settings) {
  if (column.type.Is(TypeId::kNull)) return value;
  if (!Fits(value->type, column.type)) {
    RefuseBreach(fmt::format("the column {} is declared {}, but the query gives {}", Quote(column.name),
                             column.type.ToSql(), value->type.ToSql()),
                 "Convert it with CAST in the query, or declare the other type.");
  }
  return plan::PadChars(plan::Conform(value, column.type, settings), column.type);
}

/// Returns for each declared column the position of the query's column that fills it, if one does.
std::vector<std::optional<size_t>> MatchColumns(const Schema& given, const lake::Definition& view) {
  Schema filled;
  for (const lake::DeclaredColumn& column : view.declared_columns) {
    if (column.generated.empty()) filled.push_back({.name = column.name});
  }
  const auto undeclared =
      std::ranges::find_if(given, [&](const Field& column) { return !FindField(filled, column.name); });
  if (view.is_streaming && undeclared != given.end())
    RefuseBreach(fmt::format("the query gives the column {}, which the table does not declare or generates itself",
                             Quote(undeclared->name)),
                 "Declare it, or leave it out of the query.");
  if (!view.is_streaming && given.size() != filled.size()) {
    RefuseBreach(fmt::format("the view declares {}, but its query gives {}", Counted(std::ssize(filled), "column"),
                             given.size()),
                 fmt::format("The query's are {}.", QuoteAll(FieldNames(given))));
  }
  if (undeclared == given.end()) lake::RefuseDuplicateColumns(given);
  std::vector<std::optional<size_t>> positions;
  for (const lake::DeclaredColumn& column : view.declared_columns) {
    positions.push_back(FindField(undeclared == given.end() ? given : filled, column.name));
    // Taken by position, the values of that column would stand under another's name.
    if (const auto same = FindField(given, column.name); same && same != positions.back())
      RefuseBreach(
          fmt::format("the query gives the column {} in another place than it is declared, and has other names too",
                      Quote(column.name)),
          "Give the query's columns the declared names, or put them in the declared order.");
  }
  return positions;
}

plan::ExpressionPtr BindValueOfColumn(const std::string& text, const plan::Columns& others,
                                      const plan::BindContext& context) try {
  return plan::BindExpression(*sql::ParseExpression(text), {{.columns = others}}, context);
} catch (Error& error) {
  error.Locate(text, "the list of columns");
  throw;
}

}  // namespace

Schema DeclaredColumnsOf(const lake::Definition& view) {
  Schema columns;
  for (const lake::DeclaredColumn& column : view.declared_columns)
    columns.push_back({.name = column.name,
                       .type = column.type.empty() ? DataType() : sql::ParseDeclaredType(column.type),
                       .nullable = column.nullable});
  return columns;
}

plan::PlanPtr EnforceContract(const plan::PlanPtr& rows, const lake::Definition& view,
                              const plan::BindContext& context) {
  if (view.declared_columns.empty()) return rows;
  const Schema declared = DeclaredColumnsOf(view);
  lake::RefuseDuplicateColumns(declared);
  const std::vector<std::optional<size_t>> positions = MatchColumns(plan::SchemaOf(*rows), view);
  plan::Expressions values;
  for (const lake::DeclaredColumn& column : view.declared_columns) {
    const size_t index = values.size();
    plan::ExpressionPtr value = plan::MakeNull(declared[index].type);
    if (const std::optional<size_t> position = positions[index]) {
      value = plan::MakeReference(rows->columns[*position]);
    } else if (!column.default_value.empty()) {
      value = BindValueOfColumn(column.default_value, {}, context);
    } else if (!column.nullable && column.generated.empty()) {
      RefuseBreach(fmt::format("the query does not give the column {}, which is NOT NULL", Quote(column.name)),
                   "Select it, or give it a DEFAULT.");
    }
    values.push_back(AsDeclared(value, declared[index], context.settings));
  }
  plan::PlanPtr filled = plan::MakeProject(rows, std::move(values), FieldNames(declared));
  if (std::ranges::all_of(view.declared_columns, &std::string::empty, &lake::DeclaredColumn::generated)) return filled;
  values = plan::MakeReferences(filled->columns);
  for (size_t index = 0; index < values.size(); ++index) {
    const std::string& generated = view.declared_columns[index].generated;
    if (!generated.empty())
      values[index] =
          AsDeclared(BindValueOfColumn(generated, filled->columns, context), declared[index], context.settings);
  }
  return plan::MakeProject(filled, std::move(values), FieldNames(declared));
}

void MarkRequiredColumns(const lake::Definition& view, Schema& columns) {
  const auto require = [&](const std::string& name) {
    if (const std::optional<size_t> index = FindField(columns, name)) columns[*index].nullable = false;
  };
  for (const lake::DeclaredColumn& column : view.declared_columns) {
    if (!column.nullable) require(column.name);
  }
  for (const lake::Constraint& constraint : view.constraints) {
    if (constraint.action != MismatchAction::kFail || !constraint.rule.starts_with("PRIMARY KEY")) continue;
    const ast::Rule rule = sql::ParseRule(constraint.rule);
    for (const ast::Identifier& name : std::get<ast::UniqueRule>(rule.node).columns) require(name.name);
  }
}

}  // namespace mlv::view
