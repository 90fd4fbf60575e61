// Chooses a statement's rule by its first keyword, and reads the short statements about the session and upkeep.

#include <array>

#include "base/text.h"
#include "base/value_text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

StatementNode ReadRefresh(TokenStream& tokens) {
  if (!tokens.At("MATERIALIZED") && !tokens.At({"STREAMING", "TABLE"}))
    tokens.Fail("MATERIALIZED LAKE VIEW or STREAMING TABLE");
  TryReadObjectKind(tokens);
  ast::RefreshLakeView refresh{tokens.TakeQualifiedName("a view name"), tokens.Accept("FULL")};
  if (tokens.Accept("WHERE")) refresh.reopened = ReadStoredExpression(tokens);
  tokens.AcceptAny({"SYNC", "ASYNC"});
  return refresh;
}

StatementNode ReadTruncate(TokenStream& tokens) {
  tokens.Expect("TABLE");
  ast::Truncate truncate{tokens.TakeQualifiedName("a table name")};
  tokens.Refuse({"PARTITION"}, "TRUNCATE of a partition");
  return truncate;
}

StatementNode ReadUse(TokenStream& tokens) {
  if (tokens.Peek(1).IsName()) {
    if (tokens.Accept("CATALOG")) {
      // A catalog is a lake, and choosing one means its default schema.
      ast::QualifiedName name = tokens.TakeQualifiedName("a catalog name");
      name.parts.emplace_back("dbo");
      return ast::Use{std::move(name)};
    }
    tokens.AcceptAny({"SCHEMA", "DATABASE", "NAMESPACE"});
  }
  return ast::Use{tokens.TakeQualifiedName("a schema name")};
}

// Reads the key or the value of SET, which is free text such as `Europe/Paris`. A key that is one quoted token loses
// its quotes. A value loses backticks, but keeps the quotes of a string.
std::string ReadSettingText(TokenStream& tokens, bool is_key) {
  const Token& first = tokens.Peek();
  while (!tokens.AtEnd() && !(is_key && tokens.At("="))) tokens.Take();
  const std::string_view text = tokens.TextSince(first.offset);
  if (is_key && (text.empty() || text.find_first_of(" \t\r\n") != std::string_view::npos)) {
    ThrowSyntax("expected the name of a setting", first.position(), "Write SET name = value.");
  }
  const bool is_one_token = text.size() == first.text.size() && !text.empty();
  return is_one_token && (is_key || first.IsName()) ? Unquote(first) : std::string(text);
}

StatementNode ReadSet(TokenStream& tokens) {
  if (tokens.Accept({"TIME", "ZONE"})) {
    tokens.Refuse({"LOCAL"}, "SET TIME ZONE LOCAL");
    tokens.Refuse({"INTERVAL"}, "SET TIME ZONE with an interval");
    return ast::Set{"spark.sql.session.timeZone", tokens.TakeString("a time zone in quotes")};
  }
  if ((tokens.Peek(1).IsName() || tokens.Peek(1).Is("(")) && tokens.AcceptAny({"VAR", "VARIABLE"}))
    return ReadSetVariables(tokens);
  tokens.Accept({"-", "V"});
  ast::Set set;
  if (!tokens.AtEnd()) set.key = ReadSettingText(tokens, true);
  if (tokens.Accept("=")) set.value = ReadSettingText(tokens, false);
  return set;
}

StatementNode ReadReset(TokenStream& tokens) {
  return tokens.AtEnd() ? ast::Reset{} : ast::Reset{ReadSettingText(tokens, true)};
}

StatementNode ReadOptimize(TokenStream& tokens) {
  ast::Optimize optimize{.table = tokens.TakeQualifiedName("a table name")};
  if (tokens.Accept("WHERE")) optimize.where = ReadExpression(tokens);
  if (tokens.Accept({"ZORDER", "BY"})) optimize.zorder_by = tokens.ListInOptionalParentheses(ReadColumnName);
  tokens.Refuse({"VORDER"}, "VORDER");
  tokens.Refuse({"FULL"}, "OPTIMIZE FULL");
  return optimize;
}

StatementNode ReadVacuum(TokenStream& tokens) {
  ast::Vacuum vacuum{.table = tokens.TakeQualifiedName("a table name")};
  tokens.Refuse({"LITE"}, "VACUUM LITE");
  tokens.Accept("FULL");
  vacuum.dry_run = tokens.Accept({"DRY", "RUN"});
  if (tokens.Accept("RETAIN")) {
    if (tokens.Peek().kind == TokenKind::kNumber) vacuum.retain_hours = ParseDouble(tokens.Peek().text);
    if (!vacuum.retain_hours) tokens.Fail("a number of hours");
    tokens.Take();
    tokens.Expect("HOURS");
  }
  vacuum.dry_run = vacuum.dry_run || tokens.Accept({"DRY", "RUN"});
  return vacuum;
}

StatementNode ReadTrace(TokenStream& tokens) {
  ast::Trace trace;
  // These words are not reserved, so directly before WHERE or a dot they are part of the name.
  for (const auto& [word, kind] :
       {std::pair("REJECTED", ast::TraceKind::kRejected), std::pair("FORWARD", ast::TraceKind::kForward),
        std::pair("HISTORY", ast::TraceKind::kHistory)}) {
    if (trace.kind == ast::TraceKind::kSources && !tokens.At({word, "WHERE"}) && !tokens.At({word, "."}) &&
        tokens.Accept(word))
      trace.kind = kind;
  }
  trace.name = tokens.TakeQualifiedName("a table or view name");
  tokens.Expect("WHERE");
  trace.where = ReadExpression(tokens);
  if (tokens.Accept({"ROWS", "OF"})) {
    trace.rows_of = tokens.TakeQualifiedName("a table or view name");
  } else if (tokens.Accept("LIMIT")) {
    trace.limit = tokens.TakeInteger("a number of rows");
  }
  return trace;
}

StatementNode ReadRestore(TokenStream& tokens) {
  tokens.Accept("TABLE");
  ast::TableReference table{.name = tokens.TakeQualifiedName("a table name")};
  tokens.Accept("TO");
  ReadTimeTravel(tokens, table);
  if (!table.version && !table.timestamp) tokens.Fail("VERSION AS OF or TIMESTAMP AS OF");
  return ast::Restore{std::move(table.name), table.version, table.timestamp};
}

StatementNode ReadUndrop(TokenStream& tokens) {
  const std::optional<ast::ObjectKind> kind = tokens.At("VIEW") ? std::nullopt : TryReadObjectKind(tokens);
  if (!kind) tokens.Fail("TABLE or MATERIALIZED LAKE VIEW");
  if (tokens.Accept({"WITH", "ID"})) return ast::Undrop{.kind = *kind, .id = tokens.TakeString("an id in quotes")};
  return ast::Undrop{.kind = *kind, .name = tokens.TakeQualifiedName("a name")};
}

StatementNode ReadAttach(TokenStream& tokens) {
  tokens.Expect("LAKE");
  ast::AttachLake attach{.if_not_exists = ReadIfNotExists(tokens)};
  attach.name = tokens.TakeQualifiedName("a name for the lake");
  tokens.Expect("LOCATION");
  attach.location = tokens.TakeString("a location in quotes");
  if (tokens.Accept("READ") && !tokens.Accept("ONLY")) {
    if (!tokens.Accept("WRITE")) tokens.Fail("ONLY or WRITE");
    attach.is_writable = true;
  }
  return attach;
}

StatementNode ReadDetach(TokenStream& tokens) {
  tokens.Expect("LAKE");
  return ast::DetachLake{tokens.Accept({"IF", "EXISTS"}), tokens.TakeQualifiedName("the name of a lake")};
}

StatementNode ReadQueryOrInsert(TokenStream& tokens) {
  const Nesting nesting(tokens);
  const size_t start = tokens.offset();
  ast::Query with = ReadWith(tokens);
  if (tokens.Peek().IsAny({"UPDATE", "DELETE", "MERGE"})) {
    ThrowUnsupported("WITH before " + ToUpper(tokens.Peek().text), tokens.Peek().position());
  }
  if (!tokens.Accept("INSERT")) return ReadQueryAfterWith(tokens, std::move(with), start);
  StatementNode node = ReadInsert(tokens);
  ast::QueryPtr& query = std::get<ast::Insert>(node).query;
  with.body = query;
  query = MakeQuery(std::move(with), query->position);
  return node;
}

StatementNode ReadAnalyze(TokenStream& tokens) {
  tokens.Expect("TABLE");
  ast::IgnoredUpkeep upkeep{tokens.TakeQualifiedName("a table name")};
  tokens.Expect("COMPUTE");
  tokens.Expect("STATISTICS");
  if (tokens.Accept("NOSCAN") || tokens.Accept({"FOR", "ALL", "COLUMNS"})) return upkeep;
  if (tokens.Accept({"FOR", "COLUMNS"})) tokens.List(ReadColumnName);
  return upkeep;
}

struct StatementRule {
  std::string_view keyword;
  StatementNode (*read)(TokenStream&);
};

constexpr auto kStatementRules = std::to_array<StatementRule>({{"CREATE", ReadCreate},
                                                               {"DROP", ReadDrop},
                                                               {"ALTER", ReadAlter},
                                                               {"REFRESH", ReadRefresh},
                                                               {"INSERT", ReadInsert},
                                                               {"UPDATE", ReadUpdate},
                                                               {"DELETE", ReadDelete},
                                                               {"MERGE", ReadMerge},
                                                               {"TRUNCATE", ReadTruncate},
                                                               {"USE", ReadUse},
                                                               {"SET", ReadSet},
                                                               {"RESET", ReadReset},
                                                               {"SHOW", ReadShow},
                                                               {"DESCRIBE", ReadDescribe},
                                                               {"DESC", ReadDescribe},
                                                               {"OPTIMIZE", ReadOptimize},
                                                               {"VACUUM", ReadVacuum},
                                                               {"TRACE", ReadTrace},
                                                               {"RESTORE", ReadRestore},
                                                               {"ATTACH", ReadAttach},
                                                               {"DETACH", ReadDetach},
                                                               {"UNDROP", ReadUndrop},
                                                               {"APPLY", ReadApplyChanges},
                                                               {"AUTO", ReadApplyChanges},
                                                               {"COMMENT", ReadComment},
                                                               {"DECLARE", ReadDeclare},
                                                               {"EXECUTE", ReadExecute},
                                                               {"ANALYZE", ReadAnalyze}});

StatementNode ReadStatementNode(TokenStream& tokens) {
  const Token& first = tokens.Peek();
  if (first.IsAny({"SELECT", "WITH", "VALUES", "TABLE", "FROM", "("})) return ReadQueryOrInsert(tokens);
  if (tokens.Accept({"REFRESH", "TABLE"})) return ast::IgnoredUpkeep{tokens.TakeQualifiedName("a table name")};
  std::vector<std::string> keywords{"SELECT", "WITH"};
  for (const StatementRule& rule : kStatementRules) {
    if (tokens.Accept(rule.keyword)) return rule.read(tokens);
    keywords.emplace_back(rule.keyword);
  }
  if (first.IsAny({"EXPLAIN", "CACHE", "UNCACHE", "CLEAR", "CALL", "BEGIN", "START", "COMMIT", "ROLLBACK", "GRANT",
                   "REVOKE", "LOAD", "COPY", "MSCK", "REPAIR", "REORG", "CONVERT", "REPLACE", "GENERATE"})) {
    ThrowUnsupported("the " + ToUpper(first.text) + " statement", first.position());
  }
  tokens.Fail("a statement", first.kind == TokenKind::kWord ? SuggestNames(first.text, keywords) : "");
}

}  // namespace

ast::Statement ReadStatement(TokenStream& tokens) {
  const size_t start = tokens.offset();
  return {.node = ReadStatementNode(tokens), .position = tokens.Since(start)};
}

}  // namespace mlv::sql
