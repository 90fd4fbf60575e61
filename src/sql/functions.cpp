// CREATE FUNCTION.

#include <algorithm>

#include "base/text.h"
#include "sql/grammar.h"
#include "sql/parser.h"

namespace mlv::sql {
namespace {

ast::Parameter ReadParameter(TokenStream& tokens) {
  ast::Parameter parameter{.name = tokens.TakeName("the name of a parameter"), .type = ReadDataType(tokens)};
  tokens.Refuse({"NOT", "NULL"}, "NOT NULL on a parameter");
  if (tokens.Accept("DEFAULT")) parameter.default_value = ReadExpression(tokens);
  if (tokens.Accept("COMMENT")) tokens.TakeString("a comment in quotes");
  return parameter;
}

std::vector<ast::Parameter> ReadParameters(TokenStream& tokens) {
  if (tokens.Accept({"(", ")"})) return {};
  std::vector<ast::Parameter> parameters = tokens.ListInParentheses(ReadParameter);
  for (auto next = parameters.begin() + 1; next != parameters.end(); ++next) {
    if (std::any_of(parameters.begin(), next,
                    [&](const ast::Parameter& other) { return EqualsIgnoreCase(other.name.name, next->name.name); }))
      ThrowSyntax("there are two parameters called " + Quote(next->name.name), next->name.position);
    if (!next->default_value && (next - 1)->default_value)
      ThrowSyntax("a parameter without a DEFAULT cannot follow one that has it", next->name.position);
  }
  return parameters;
}

void ReadCharacteristics(TokenStream& tokens, ast::Function& function) {
  while (!tokens.Accept("RETURN")) {
    if (tokens.Accept("COMMENT")) {
      function.comment = tokens.TakeString("a comment in quotes");
    } else if (tokens.Accept("SPECIFIC")) {
      tokens.TakeName("a name");
    } else if (!tokens.Accept({"LANGUAGE", "SQL"}) && !tokens.Accept("DETERMINISTIC") &&
               !tokens.Accept({"NOT", "DETERMINISTIC"}) && !tokens.Accept({"CONTAINS", "SQL"}) &&
               !tokens.Accept({"READS", "SQL", "DATA"})) {
      if (tokens.Peek().IsAny({"LANGUAGE", "AS"}))
        ThrowUnsupported("a function in another language than SQL", tokens.Peek().position());
      tokens.Fail("RETURN");
    }
  }
}

/// Turns a function's query into an expression. `SELECT x` without other clauses becomes just `x`, because a subquery
/// could not be called within a lambda.
ast::ExpressionPtr ValueOfQuery(const ast::QueryPtr& query) {
  const auto* select = std::get_if<ast::Select>(&query->body);
  if (select != nullptr && select->items.size() == 1 && !select->from && !select->where && !select->group_by &&
      !select->having && !select->qualify && query->with.empty() && !query->limit && !query->offset) {
    const auto* alias = std::get_if<ast::Alias>(&select->items[0]->node);
    return alias != nullptr ? alias->operand : select->items[0];
  }
  return MakeExpression(ast::Subquery{.query = query}, query->position);
}

}  // namespace

bool IsFunctionText(std::string_view text) {
  constexpr std::string_view kKeyword = "FUNCTION";
  return EqualsIgnoreCase(text.substr(0, kKeyword.size()), kKeyword);
}

ast::QualifiedName NameOfFunction(ast::QualifiedName written) {
  written.parts.back() += ast::kFunctionSuffix;
  return written;
}

ast::QueryPtr ReadFunction(TokenStream& tokens) {
  const size_t start = tokens.offset();
  tokens.Expect("FUNCTION");
  ReadIfNotExists(tokens);
  ast::Function function{.name = tokens.TakeQualifiedName("a name for the function")};
  tokens.Refuse({"AS"}, "a function in another language than SQL");
  function.parameters = ReadParameters(tokens);
  const bool gives_table = tokens.Accept({"RETURNS", "TABLE"});
  if (gives_table && tokens.At("(")) function.columns = tokens.ListInParentheses(ReadField);
  if (!gives_table && tokens.Accept("RETURNS")) function.type = ReadDataType(tokens);
  ReadCharacteristics(tokens, function);
  ast::Query query;
  if (gives_table) {
    query.body = ReadQuery(tokens);
  } else {
    function.value = !tokens.At("(") && StartsQuery(tokens) ? ValueOfQuery(ReadQuery(tokens)) : ReadExpression(tokens);
    query.body = ast::Select{.items = {function.value}};
  }
  query.function = std::move(function);
  return MakeQuery(std::move(query), tokens.Since(start));
}

ast::CreateView ReadCreateFunction(TokenStream& tokens, bool or_replace, bool is_temporary) {
  const bool if_not_exists = tokens.At({"FUNCTION", "IF", "NOT"});
  if (or_replace && if_not_exists)
    ThrowSyntax("OR REPLACE and IF NOT EXISTS cannot be used together", tokens.Peek(1).position());
  const ast::QueryPtr query = ReadFunction(tokens);
  const ast::Function& function = query->function.value();
  return {.name = NameOfFunction(function.name),
          .or_replace = or_replace,
          .if_not_exists = if_not_exists,
          .temporary = is_temporary,
          .comment = function.comment,
          .query = query};
}

}  // namespace mlv::sql
