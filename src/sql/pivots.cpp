#include "sql/grammar.h"

namespace mlv::sql {
namespace {

ast::ExpressionPtr ReadPivotColumn(TokenStream& tokens) {
  ast::QualifiedName name = ReadColumnPath(tokens);
  return MakeExpression(ast::ColumnReference{std::move(name.parts)}, name.position);
}

std::vector<ast::ExpressionPtr> ReadPivotColumns(TokenStream& tokens) {
  return tokens.At("(") ? tokens.ListInParentheses(ReadPivotColumn) : std::vector{ReadPivotColumn(tokens)};
}

ast::Pivot ReadPivot(TokenStream& tokens, const ast::RelationPtr& input) {
  ast::Pivot pivot{.input = input};
  tokens.Expect("(");
  pivot.aggregates = tokens.List(ReadNamedExpression);
  tokens.Expect("FOR");
  pivot.columns = ReadPivotColumns(tokens);
  tokens.Expect("IN");
  pivot.values = tokens.ListInParentheses(ReadNamedExpression);
  tokens.Expect(")");
  return pivot;
}

ast::UnpivotGroup ReadUnpivotGroup(TokenStream& tokens) {
  return {.columns = ReadPivotColumns(tokens), .alias = TryReadColumnAlias(tokens)};
}

ast::Unpivot ReadUnpivot(TokenStream& tokens, const ast::RelationPtr& input) {
  ast::Unpivot unpivot{.input = input, .include_nulls = tokens.At("INCLUDE")};
  if (tokens.AcceptAny({"INCLUDE", "EXCLUDE"})) tokens.Expect("NULLS");
  tokens.Expect("(");
  unpivot.value_columns = tokens.At("(") ? tokens.TakeColumnNames() : std::vector{ReadColumnName(tokens)};
  tokens.Expect("FOR");
  unpivot.name_column = ReadColumnName(tokens);
  tokens.Expect("IN");
  unpivot.groups = tokens.ListInParentheses(ReadUnpivotGroup);
  tokens.Expect(")");
  return unpivot;
}

}  // namespace

ast::RelationPtr TryReadPivotOrUnpivot(TokenStream& tokens, const ast::RelationPtr& input) {
  decltype(ast::Relation::node) node;
  if (tokens.Accept("PIVOT")) {
    node = ReadPivot(tokens, input);
  } else if (tokens.Accept("UNPIVOT")) {
    node = ReadUnpivot(tokens, input);
  } else {
    return nullptr;
  }
  return ReadAliasOf(tokens, MakeRelation(std::move(node), tokens.Since(input->position.offset)));
}

}  // namespace mlv::sql
