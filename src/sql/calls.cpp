#include "sql/grammar.h"

namespace mlv::sql {
namespace {

// Whether `keyword` occurs in the argument list that was just opened, outside any nested parentheses.
bool ArgumentsContain(const TokenStream& tokens, std::string_view keyword) {
  for (size_t ahead = 0; tokens.Peek(ahead).kind != TokenKind::kEnd && !tokens.Peek(ahead).Is(")");) {
    if (tokens.Peek(ahead).Is(keyword)) return true;
    const bool is_other_use = tokens.Peek(ahead).IsAny({".", "DISTINCT"});
    ahead = tokens.Peek(ahead).Is("(") ? tokens.AfterParentheses(ahead) : ahead + 1;
    if (is_other_use && tokens.Peek(ahead).Is(keyword)) ++ahead;
  }
  return false;
}

void ReadExtractArguments(TokenStream& tokens, ast::Call& call) {
  const Token& unit = tokens.Take();
  tokens.Expect("FROM");
  call.arguments = {MakeString(Unquote(unit), unit.position()), ReadValueExpression(tokens)};
}

void ReadTrimArguments(TokenStream& tokens, ast::Call& call) {
  if (tokens.Accept("LEADING")) {
    call.name = "ltrim";
  } else if (tokens.Accept("TRAILING")) {
    call.name = "rtrim";
  } else {
    tokens.Accept("BOTH");
  }
  if (!tokens.At("FROM")) call.arguments.push_back(ReadValueExpression(tokens));
  tokens.Expect("FROM");
  call.arguments.push_back(ReadValueExpression(tokens));
}

// Reads arguments that are separated by `keywords` or commas, and then an optional length after FOR.
void ReadSeparatedArguments(TokenStream& tokens, ast::Call& call, std::initializer_list<std::string_view> keywords) {
  call.arguments.push_back(ReadValueExpression(tokens));
  for (const std::string_view keyword : keywords) {
    if (!tokens.Accept(",")) tokens.Expect(keyword);
    call.arguments.push_back(ReadValueExpression(tokens));
  }
  if (call.name != "position" && tokens.AcceptAny({"FOR", ","})) call.arguments.push_back(ReadValueExpression(tokens));
}

bool TryReadKeywordArguments(TokenStream& tokens, ast::Call& call) {
  const bool is_substring = call.name == "substring" || call.name == "substr";
  if (call.name == "extract" && tokens.Peek(1).Is("FROM")) {
    ReadExtractArguments(tokens, call);
  } else if (call.name == "trim" && ArgumentsContain(tokens, "FROM")) {
    ReadTrimArguments(tokens, call);
  } else if (is_substring && (ArgumentsContain(tokens, "FROM") || ArgumentsContain(tokens, "FOR"))) {
    ReadSeparatedArguments(tokens, call, {"FROM"});
    call.name = "substring";
  } else if (call.name == "position" && ArgumentsContain(tokens, "IN") && !ArgumentsContain(tokens, ",")) {
    ReadSeparatedArguments(tokens, call, {"IN"});
    call.name = "locate";
  } else if (call.name == "overlay" && ArgumentsContain(tokens, "PLACING")) {
    ReadSeparatedArguments(tokens, call, {"PLACING", "FROM"});
  } else {
    return false;
  }
  return true;
}

ast::ExpressionPtr ReadArgument(TokenStream& tokens, ast::Call& call) {
  if (call.name == "struct") return ReadNamedExpression(tokens);
  if (tokens.Peek(1).Is("=>")) {
    call.argument_names.push_back(tokens.TakeName("the name of a parameter"));
    tokens.Take();
  } else if (!call.argument_names.empty()) {
    tokens.Fail("a name and =>, since the argument before this has them");
  }
  tokens.Refuse({"TABLE", "("}, "a table as an argument");
  return ReadExpression(tokens);
}

void ReadNullTreatment(TokenStream& tokens, ast::Call& call) {
  if (tokens.Accept({"IGNORE", "NULLS"})) {
    call.ignore_nulls = true;
  } else if (tokens.Accept({"RESPECT", "NULLS"})) {
    call.ignore_nulls = false;
  }
}

void ReadPlainArguments(TokenStream& tokens, ast::Call& call) {
  if (!FollowsOperand(tokens.Peek(1))) {
    call.distinct = tokens.At("DISTINCT");
    tokens.AcceptAny({"DISTINCT", "ALL"});
  }
  if (tokens.At(")")) return;
  call.arguments = tokens.List([&](TokenStream& rest) { return ReadArgument(rest, call); });
  ReadNullTreatment(tokens, call);
  if (!tokens.At(")")) tokens.Fail("',' or ')'");
}

// Only the number of arguments tells `datediff(day, a, b)` from `datediff(day, a)`, where `day` is a column.
void ResolveUnitArgument(ast::Call& call) {
  if (call.arguments.size() != 3) return;
  const Token name{TokenKind::kWord, call.name};
  const bool adds = name.IsAny({"TIMESTAMPADD", "DATEADD", "DATE_ADD"});
  if (!adds && !name.IsAny({"TIMESTAMPDIFF", "DATEDIFF", "DATE_DIFF", "TIMEDIFF"})) return;
  const auto* unit = std::get_if<ast::ColumnReference>(&call.arguments[0]->node);
  if (unit == nullptr || unit->parts.size() != 1) {
    ThrowSyntax("expected a unit such as DAY, without quotes", call.arguments[0]->position);
  }
  call.arguments[0] = MakeString(unit->parts[0], call.arguments[0]->position);
  call.name = adds ? "timestampadd" : "timestampdiff";
}

void ReadCallClauses(TokenStream& tokens, ast::Call& call) {
  if (tokens.Accept({"WITHIN", "GROUP", "("})) {
    tokens.Expect("ORDER");
    tokens.Expect("BY");
    call.within_group = tokens.List(ReadSortItem);
    tokens.Expect(")");
  }
  if (tokens.Accept({"FILTER", "("})) {
    tokens.Expect("WHERE");
    call.filter = ReadExpression(tokens);
    tokens.Expect(")");
  }
  ReadNullTreatment(tokens, call);
  if (!FollowsOperand(tokens.Peek(1)) && tokens.Accept("OVER")) call.over = ReadWindow(tokens);
}

}  // namespace

ast::ExpressionPtr ReadCall(TokenStream& tokens, std::string name, size_t start) {
  ast::Call call{.name = std::move(name)};
  tokens.Expect("(");
  if (!TryReadKeywordArguments(tokens, call)) ReadPlainArguments(tokens, call);
  tokens.Expect(")");
  ResolveUnitArgument(call);
  ReadCallClauses(tokens, call);
  return MakeExpression(std::move(call), tokens.Since(start));
}

}  // namespace mlv::sql
