#include "sql/test_script.h"

#include "base/error_code.h"
#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

ast::TestColumn ReadTestColumn(TokenStream& tokens) {
  ast::TestColumn column{.name = ReadColumnName(tokens)};
  if (tokens.Peek().IsName()) column.type = ReadDataType(tokens);
  return column;
}

ast::TestRows ReadTestRows(TokenStream& tokens) {
  ast::TestRows rows;
  if (tokens.At("(") && !StartsQuery(tokens)) rows.columns = tokens.ListInParentheses(ReadTestColumn);
  if (tokens.Accept({"NO", "ROWS"})) return rows;
  if (!tokens.Peek().IsAny({"VALUES", "SELECT", "WITH", "TABLE", "FROM", "("}))
    tokens.Fail("VALUES, a query or NO ROWS");
  rows.query = ReadQuery(tokens);
  return rows;
}

ast::Identifier ReadExpectedCode(TokenStream& tokens) {
  ast::Identifier code = tokens.TakeName("an error's code, such as DIVIDE_BY_ZERO");
  code.name = ToUpper(code.name);
  if (!FindErrorCode(code.name)) ThrowSyntax("no error has the code " + Quote(code.name), code.position);
  return code;
}

/// Reads what follows the keyword EXPECT.
ast::Expectation ReadExpectation(TokenStream& tokens) {
  using enum ast::Expected;
  const auto rule_if = [&](bool is_named) {
    return is_named ? std::optional(tokens.TakeName("the name of a rule")) : std::nullopt;
  };
  if (tokens.Accept("ROWS")) return {.kind = kRows, .rows = ReadTestRows(tokens)};
  if (tokens.Accept({"NO", "ROWS"})) return {.kind = kRows};
  if (tokens.Accept("REJECTS"))
    return {.kind = kRejects, .name = rule_if(tokens.Accept("BY")), .rows = ReadTestRows(tokens)};
  if (tokens.Accept({"NO", "REJECTS"})) return {.kind = kRejects, .name = rule_if(tokens.Accept("BY"))};
  if (tokens.Accept("WARNING")) return {.kind = kWarning, .name = rule_if(!tokens.AtEnd())};
  if (tokens.Accept({"NO", "WARNINGS"})) return {.kind = kNoWarnings};
  if (tokens.Accept("FAILURE")) return {.kind = kFailure, .name = rule_if(!tokens.AtEnd())};
  if (tokens.Accept("ERROR")) return {.kind = kError, .name = ReadExpectedCode(tokens)};
  tokens.Fail("ROWS, REJECTS, WARNING, FAILURE, ERROR, NO ROWS, NO REJECTS or NO WARNINGS");
}

void ReadTestClause(TokenStream& tokens, ast::UnitTest& test) {
  const Token keyword = tokens.Take();
  if (keyword.Is("GIVEN")) {
    if (!test.expectations.empty()) ThrowSyntax("GIVEN must come before EXPECT", keyword.position());
    test.inputs.push_back({.input = tokens.TakeQualifiedName("a table or view"), .rows = ReadTestRows(tokens)});
    return;
  }
  ast::Expectation& expectation = test.expectations.emplace_back(ReadExpectation(tokens));
  expectation.position = tokens.Since(keyword.offset);
  if (expectation.expects_failure() != test.expectations.front().expects_failure()) {
    ThrowSyntax("a test cannot expect both a failure and a result", expectation.position,
                "A refresh that fails publishes nothing. Write two tests.");
  }
}

/// Returns the offset of each GIVEN and EXPECT, and then that of the test's end. A query would take either word for an
/// alias, so each clause is parsed as a text of its own.
std::vector<size_t> FindTestClauses(const TokenStream& tokens) {
  std::vector<size_t> starts;
  size_t ahead = 0;
  while (tokens.Peek(ahead).kind != TokenKind::kEnd) {
    const Token& token = tokens.Peek(ahead);
    if (token.Is("TEST") && tokens.Peek(ahead + 1).kind == TokenKind::kString)
      ThrowSyntax("the test before this one does not end", token.position(), "End it with a semicolon.");
    if (token.IsAny({"GIVEN", "EXPECT"})) starts.push_back(token.offset);
    ahead = token.Is("(") ? tokens.AfterParentheses(ahead) : ahead + (token.Is(".") ? 2 : 1);
  }
  starts.push_back(tokens.Peek(ahead).offset);
  return starts;
}

/// Reads a unit test, starting after the keyword OF.
ast::UnitTest ReadUnitTest(TokenStream& tokens, std::string_view text) {
  if (tokens.Peek().IsAny({"GIVEN", "EXPECT"}) && !tokens.Peek(1).Is(".")) tokens.Fail("the name of a view");
  ast::UnitTest test{.view = tokens.TakeQualifiedName("the name of a view")};
  if (tokens.Accept("AT")) {
    const size_t start = tokens.offset();
    test.clock = {.name = tokens.TakeString("a time in quotes"), .position = tokens.Since(start)};
  }
  test.ignores_rules = tokens.Accept("WITHOUT");
  if (test.ignores_rules) tokens.Expect("RULES");
  if (!tokens.Peek().IsAny({"GIVEN", "EXPECT"})) tokens.Fail("GIVEN or EXPECT");
  const std::vector<size_t> starts = FindTestClauses(tokens);
  for (size_t index = 0; index + 1 < starts.size(); ++index) {
    TokenStream clause(text.substr(0, starts[index + 1]), starts[index]);
    ReadTestClause(clause, test);
    ExpectEnd(clause, "clause");
  }
  if (test.expectations.empty()) ThrowSyntax("the test expects nothing", test.view.position, "Add an EXPECT clause.");
  return test;
}

ast::Test ReadTest(TokenStream& tokens, std::string_view text) {
  const size_t start = tokens.Take().offset;
  ast::Test test{.name = tokens.TakeString("the test's name in quotes"), .position = tokens.Since(start)};
  if (Trim(test.name).empty()) ThrowSyntax("the test's name is empty", test.position);
  if (tokens.Accept("OF")) {
    test.body = ReadUnitTest(tokens, text);
  } else if (tokens.Accept("AS")) {
    test.body = ReadQuery(tokens);
    ExpectEnd(tokens, "test");
  } else {
    tokens.Fail("OF and a view, or AS and a query");
  }
  return test;
}

}  // namespace

std::optional<std::variant<ast::Test, ast::Statement>> TestScript::Next() {
  TokenStream tokens(text_, offset_);
  offset_ = tokens.next_offset();
  if (tokens.AtEnd()) return std::nullopt;
  if (tokens.At("TEST")) return ReadTest(tokens, text_);
  if (tokens.Peek().IsAny({"GIVEN", "EXPECT"}))
    tokens.Fail("TEST", "If this belongs to the test before it, remove the semicolon between them.");
  ast::Statement statement = ReadStatement(tokens);
  ExpectEnd(tokens, "statement");
  const auto* query = std::get_if<ast::QueryPtr>(&statement.node);
  if (query != nullptr) return ast::Test{.body = *query, .position = statement.position};
  return statement;
}

}  // namespace mlv::sql
