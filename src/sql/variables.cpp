// DECLARE, SET VARIABLE and EXECUTE IMMEDIATE.
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

ast::QualifiedName ReadVariableName(TokenStream& tokens) { return tokens.TakeQualifiedName("the name of a variable"); }

}  // namespace

StatementNode ReadDeclare(TokenStream& tokens) {
  ast::DeclareVariable declaration{.or_replace = tokens.Accept({"OR", "REPLACE"})};
  if (tokens.Peek(1).IsName() && !tokens.Peek(1).Is("DEFAULT")) tokens.AcceptAny({"VARIABLE", "VAR"});
  declaration.names = tokens.List(ReadVariableName);
  if (!tokens.Peek().IsAny({"DEFAULT", "="})) declaration.type = ReadDataType(tokens);
  if (tokens.AcceptAny({"DEFAULT", "="})) declaration.value = ReadExpression(tokens);
  return declaration;
}

StatementNode ReadSetVariables(TokenStream& tokens) {
  const size_t start = tokens.offset();
  ast::SetVariables assignment;
  if (tokens.At("(")) {
    assignment.names = tokens.ListInParentheses(ReadVariableName);
    tokens.Expect("=");
    assignment.query = tokens.InParentheses(ReadQuery);
    return assignment;
  }
  ast::Select values;
  for (bool more = true; more; more = tokens.Accept(",")) {
    assignment.names.push_back(ReadVariableName(tokens));
    tokens.Expect("=");
    if (tokens.Peek(1).kind == TokenKind::kEnd || tokens.Peek(1).Is(","))
      tokens.Refuse({"DEFAULT"}, "setting a variable back to its DEFAULT");
    values.items.push_back(ReadExpression(tokens));
  }
  assignment.query = MakeQuery({.body = std::move(values)}, tokens.Since(start));
  return assignment;
}

StatementNode ReadExecute(TokenStream& tokens) {
  tokens.Expect("IMMEDIATE");
  ast::ExecuteImmediate execution{.text = ReadExpression(tokens)};
  if (tokens.Accept("INTO")) execution.into = tokens.List(ReadVariableName);
  if (!tokens.Accept("USING")) return execution;
  const bool is_list =
      tokens.At("(") && tokens.Peek(tokens.AfterParentheses(0)).kind == TokenKind::kEnd && !StartsQuery(tokens, 1);
  execution.arguments = is_list ? tokens.ListInParentheses(ReadNamedExpression) : tokens.List(ReadNamedExpression);
  return execution;
}

}  // namespace mlv::sql
