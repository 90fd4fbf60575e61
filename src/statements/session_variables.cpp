#include "statements/session_variables.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/binder.h"
#include "plan/coercion.h"
#include "sql/lexer.h"
#include "sql/parser.h"
#include "statements/execute.h"

namespace mlv::statements {
namespace {

/// A variable may be qualified as `session.name` or `system.session.name`.
std::string KeyOfVariable(const ast::QualifiedName& name) {
  const std::string qualifier =
      ToLower(fmt::to_string(fmt::join(std::span(name.parts).first(name.parts.size() - 1), ".")));
  if (qualifier.empty() || qualifier == "session" || qualifier == "system.session") return ToLower(name.parts.back());
  throw Error({.code = ErrorCode::kInvalidName,
               .message = "a variable belongs to the session, and not to a schema",
               .position = name.position});
}

Variable& GetVariable(Context& context, const ast::QualifiedName& name) {
  const auto found = context.session().variables.find(KeyOfVariable(name));
  if (found != context.session().variables.end()) return found->second;
  throw Error({.code = ErrorCode::kUnknownVariable,
               .message = "there is no variable " + Quote(name.parts.back()),
               .position = name.position,
               .hint = "Create it with DECLARE."});
}

/// Consumes the argument of IDENTIFIER, whose opening parenthesis the lexer has just passed. Returns its position, or
/// nothing if it consists only of string literals.
std::optional<Position> TakeComputedName(sql::Lexer& lexer, size_t start) {
  bool is_computed = false;
  int depth = 1;
  for (sql::Token token = lexer.Next(); token.kind != sql::TokenKind::kEnd; token = lexer.Next()) {
    if (token.Is("(")) ++depth;
    if (token.Is(")") && --depth == 0)
      return is_computed ? std::optional(Position{start, token.offset - start}) : std::nullopt;
    if (token.Is("?"))
      ThrowUnsupported("a question mark within IDENTIFIER, in place of a marker such as :name,", token.position());
    is_computed = is_computed || (token.kind != sql::TokenKind::kString && !token.Is("||"));
  }
  return std::nullopt;
}

std::string ComputeName(SessionState& session, std::string_view script, Position expression) try {
  lake::Catalog catalog(*session.lake);
  NoOutput output;
  const std::string_view text = script.substr(expression.offset, expression.length);
  Context context(session, text, output, catalog);
  const Variable name = ComputeValue(context, *sql::ParseExpression(text));
  if (!name.type.Is(TypeId::kString) || name.value.is_null())
    throw Error(ErrorCode::kTypeMismatch, "IDENTIFIER needs a STRING that is not NULL");
  return name.value.text();
} catch (const Error& error) {
  throw Error({.code = error.code(), .message = error.message(), .position = expression, .hint = error.details().hint});
}

}  // namespace

Variable ComputeValue(Context& context, const ast::Expression& expression) {
  const plan::ExpressionPtr value = plan::BindExpression(expression, {}, context.Binding());
  return {.type = value->type, .value = context.Evaluate(value).value()};
}

void AssignVariables(Context& context, const std::vector<ast::QualifiedName>& names, const ast::Query& query) {
  Schema targets;
  for (const ast::QualifiedName& name : names)
    targets.push_back({.name = KeyOfVariable(name), .type = GetVariable(context, name).type});
  const plan::PlanPtr values = plan::BindQueryInto(query, targets, context.Binding());
  const std::vector<Row> rows = context.engine().Collect(context.QueryOf(plan::MakeLimit(values, 2)));
  if (rows.size() > 1)
    throw Error(ErrorCode::kSubqueryTooManyRows, "the query gives more than one row for the variables");
  for (size_t index = 0; index < names.size(); ++index)
    GetVariable(context, names[index]).value = rows.empty() ? Value() : rows[0][index];
}

std::vector<Substitution> FindComputedNames(SessionState& session, std::string_view script, size_t offset) {
  std::vector<Substitution> names;
  sql::Lexer lexer(script, offset);
  bool follows_keyword = false;
  for (sql::Token token = lexer.Next(); token.kind != sql::TokenKind::kEnd; token = lexer.Next()) {
    if (!std::exchange(follows_keyword, token.Is("IDENTIFIER")) || !token.Is("(")) continue;
    if (const std::optional<Position> expression = TakeComputedName(lexer, token.end()))
      names.push_back({.position = *expression, .value = QuoteString(ComputeName(session, script, *expression))});
  }
  return names;
}

void Execute(Context& context, const ast::DeclareVariable& statement) {
  std::map<std::string, Variable>& variables = context.session().variables;
  plan::ExpressionPtr value =
      statement.value ? plan::BindExpression(*statement.value, {}, context.Binding()) : plan::MakeNull({});
  if (statement.type)
    value = plan::CastForStore(value, {statement.names[0].parts.back(), *statement.type}, context.session().settings);
  for (const ast::QualifiedName& name : statement.names) {
    if (statement.or_replace || !variables.contains(KeyOfVariable(name))) continue;
    throw Error({.code = ErrorCode::kInvalidQuery,
                 .message = fmt::format("there is a variable {} already", Quote(name.parts.back())),
                 .position = name.position,
                 .hint = "Use DECLARE OR REPLACE, or SET VARIABLE."});
  }
  const Variable variable{.type = value->type, .value = context.Evaluate(value).value()};
  for (const ast::QualifiedName& name : statement.names) variables[KeyOfVariable(name)] = variable;
}

void Execute(Context& context, const ast::SetVariables& statement) {
  AssignVariables(context, statement.names, *statement.query);
}

void Execute(Context& context, const ast::DropVariable& statement) {
  if (!statement.if_exists) GetVariable(context, statement.name);
  context.session().variables.erase(KeyOfVariable(statement.name));
}

}  // namespace mlv::statements
