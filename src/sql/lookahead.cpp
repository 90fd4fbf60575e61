// Spark lets nearly every keyword be a name, and tells which is meant by trying both. Here the next few tokens decide.

#include "sql/grammar.h"

namespace mlv::sql {
namespace {

bool StartsBareQuery(const TokenStream& tokens, size_t ahead) {
  const Token& first = tokens.Peek(ahead);
  const Token& second = tokens.Peek(ahead + 1);
  if (first.Is("SELECT")) return true;
  if (first.Is("VALUES")) return !FollowsOperand(second) && !second.Is("[");
  if (first.IsAny({"WITH", "TABLE"})) return second.IsName() && !FollowsOperand(second);
  return first.Is("FROM") && (second.Is("(") || (second.IsName() && !FollowsOperand(second)));
}

bool ContinuesQuery(const Token& token) {
  return token.kind == TokenKind::kEnd || token.IsAny({")", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "SORT",
                                                       "CLUSTER", "DISTRIBUTE", "LIMIT", "OFFSET", "|>"});
}

}  // namespace

bool StartsQuery(const TokenStream& tokens, size_t ahead) {
  for (; tokens.Peek(ahead).Is("("); ++ahead) {
    if (!ContinuesQuery(tokens.Peek(tokens.AfterParentheses(ahead)))) return false;
  }
  return StartsBareQuery(tokens, ahead);
}

bool StartsClause(const TokenStream& tokens) {
  const Token& word = tokens.Peek();
  const Token& next = tokens.Peek(1);
  if (word.IsAny({"GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE"})) return next.Is("BY");
  if (word.Is("WINDOW")) return next.IsName() && tokens.Peek(2).Is("AS");
  if (word.Is("LATERAL")) return next.Is("VIEW");
  if (word.IsAny({"CREATE", "INSERT", "DROP", "ALTER", "REFRESH"})) {
    return next.IsAny({"OR", "MATERIALIZED", "TABLE", "SCHEMA", "VIEW", "INTO"});
  }
  return word.IsAny(
      {"SELECT", "FROM", "WHERE", "HAVING", "QUALIFY", "LIMIT", "OFFSET", "UNION", "INTERSECT", "EXCEPT", "MINUS"});
}

bool FollowsOperand(const Token& token) {
  return token.kind == TokenKind::kEnd ||
         token.IsAny(
             {",",  ")",  "]",  ".",  "=",    "==", "<>", "!=",  "<",  "<=",      ">",    ">=",  "<=>",  "/", "%",
              "||", "::", "->", "AS", "FROM", "IS", "IN", "AND", "OR", "BETWEEN", "THEN", "ASC", "DESC", "|>"});
}

}  // namespace mlv::sql
