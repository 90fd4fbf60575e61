// Flows, and the statements about the history that a view keeps.

#include "sql/grammar.h"

namespace mlv::sql {
namespace {

ast::ColumnChoice ReadColumnChoice(TokenStream& tokens) {
  if (tokens.Accept("*"))
    return {.columns = tokens.Accept("EXCEPT") ? tokens.TakeColumnNames() : std::vector<ast::Identifier>()};
  return {.is_except = false, .columns = tokens.ListInOptionalParentheses(ReadColumnName)};
}

/// Reads the expressions after SEQUENCE BY. Several are combined into a struct, which compares them in order.
ast::ExpressionPtr ReadSequence(TokenStream& tokens) {
  const size_t start = tokens.offset();
  std::vector<ast::ExpressionPtr> parts = tokens.List(ReadExpression);
  return parts.size() == 1 ? parts[0] : MakeCall("struct", std::move(parts), tokens.Since(start));
}

/// Reads the source of AUTO CDC. A table is read as a stream even if it is named without STREAM.
ast::QueryPtr ReadSourceOfEvents(TokenStream& tokens) {
  ast::RelationPtr source = ReadUnaliasedRelation(tokens);
  if (const auto* table = std::get_if<ast::TableReference>(&source->node);
      table != nullptr && table->streaming == ast::Streaming::kNo)
    source =
        MakeRelation(ast::TableReference{.name = table->name, .streaming = ast::Streaming::kYes}, source->position);
  return MakeQuery({.body = SelectAllFrom(source)}, source->position);
}

bool TryReadEventClause(TokenStream& tokens, ast::Flow& flow) {
  if (!flow.ignored_nulls && tokens.Accept({"IGNORE", "NULL", "UPDATES"})) {
    flow.ignored_nulls = tokens.Accept("ON") ? ReadColumnChoice(tokens) : ast::ColumnChoice();
  } else if (!flow.is_delete && tokens.Accept({"APPLY", "AS", "DELETE", "WHEN"})) {
    flow.is_delete = ReadExpression(tokens);
  } else if (!flow.is_truncate && tokens.Accept({"APPLY", "AS", "TRUNCATE", "WHEN"})) {
    flow.is_truncate = ReadExpression(tokens);
  } else {
    return false;
  }
  return true;
}

void ReadChangeClauses(TokenStream& tokens, ast::Flow& flow) {
  std::optional<Position> tracking;
  while (true) {
    tokens.Refuse({"STORED", "AS", "BITEMPORAL"}, "STORED AS BITEMPORAL");
    tokens.Refuse({"SYSTEM", "SEQUENCE"}, "SYSTEM SEQUENCE BY");
    tokens.Refuse({"COLUMNS", "TO", "UPDATE"}, "COLUMNS TO UPDATE");
    const Position position = tokens.Peek().position();
    if (flow.kind == ast::FlowKind::kSnapshots && tokens.Accept({"IGNORE", "MISSING", "KEYS"})) {
      flow.ignores_missing_keys = true;
    } else if (!flow.sequence && tokens.Accept({"SEQUENCE", "BY"})) {
      flow.sequence = ReadSequence(tokens);
    } else if (tokens.Accept("COLUMNS")) {
      flow.columns = ReadColumnChoice(tokens);
    } else if (tokens.Accept({"STORED", "AS", "SCD", "TYPE"})) {
      flow.is_type_2 = tokens.At("2");
      if (!tokens.AcceptAny({"1", "2"})) tokens.Fail("1 or 2");
    } else if (!tracking && tokens.Accept({"TRACK", "HISTORY", "ON"})) {
      tracking = position;
      flow.tracked = ReadColumnChoice(tokens);
    } else if (flow.kind == ast::FlowKind::kSnapshots || !TryReadEventClause(tokens, flow)) {
      break;
    }
  }
  if (flow.kind == ast::FlowKind::kChanges && !flow.sequence) tokens.Fail("SEQUENCE BY");
  if (tracking && !flow.is_type_2) ThrowSyntax("TRACK HISTORY needs STORED AS SCD TYPE 2", *tracking);
  if (flow.is_truncate && flow.is_type_2)
    ThrowSyntax("APPLY AS TRUNCATE is only for SCD TYPE 1", flow.is_truncate->position);
}

bool AcceptAutoCdc(TokenStream& tokens) {
  return tokens.Accept({"AUTO", "CDC"}) || tokens.Accept({"APPLY", "CHANGES"});
}

/// Reads the rest of CREATE FLOW or APPLY CHANGES, starting after INSERT or AUTO CDC.
void ReadTargetAndBody(TokenStream& tokens, bool is_auto_cdc, ast::CreateFlow& statement) {
  bool is_once = tokens.Accept("ONCE");
  tokens.Expect("INTO");
  is_once = is_once || (tokens.Peek(1).IsName() && !tokens.Peek(1).IsAny({"BY", "FROM"}) && tokens.Accept("ONCE"));
  statement.target = tokens.TakeQualifiedName("the name of a streaming table");
  if (!is_auto_cdc && !tokens.At("BY") && !tokens.At("REPLACE"))
    tokens.Fail("BY NAME", "A flow's columns are matched by their names.");
  statement.flow = is_auto_cdc ? ReadChangeFlow(tokens) : ReadInsertFlow(tokens);
  statement.flow.is_once = is_once;
}

/// Returns the unqualified name of the flow's source table, or the path of its files, or else "query".
std::string NameOfSource(const ast::Flow& flow) {
  const auto* select = std::get_if<ast::Select>(&flow.query->body);
  if (select == nullptr || !select->from) return "query";
  if (const auto* table = std::get_if<ast::TableReference>(&select->from->node)) return table->name.parts.back();
  const auto* files = std::get_if<ast::FileRead>(&select->from->node);
  return files != nullptr ? files->path : "query";
}

}  // namespace

ast::Flow ReadInsertFlow(TokenStream& tokens) {
  const size_t start = tokens.offset();
  ast::Flow flow;
  tokens.Accept({"BY", "NAME"});
  if (tokens.Accept({"REPLACE", "WHERE"})) {
    flow.kind = ast::FlowKind::kReplaceWhere;
    flow.replaced = ReadStoredExpression(tokens);
  } else if (tokens.Accept({"REPLACE", "USING"})) {
    flow.kind = ast::FlowKind::kReplaceUsing;
    flow.keys = tokens.TakeColumnNames();
    tokens.Expect("SEQUENCE");
    tokens.Expect("BY");
    const ast::Identifier column = ReadColumnName(tokens);
    flow.sequence = MakeExpression(ast::ColumnReference{{column.name}}, column.position);
  }
  tokens.Accept({"BY", "NAME"});
  flow.query = ReadQuery(tokens);
  flow.body = tokens.Since(start);
  return flow;
}

ast::Flow ReadChangeFlow(TokenStream& tokens) {
  const size_t start = tokens.offset();
  tokens.Expect("FROM");
  ast::Flow flow{.kind = ast::FlowKind::kChanges};
  if (tokens.At({"SNAPSHOT", "("})) {
    tokens.Take();
    flow.kind = ast::FlowKind::kSnapshots;
    flow.query = tokens.InParentheses(ReadQuery);
    if (tokens.Accept({"WITH", "VERSION"})) flow.next_version = tokens.InParentheses(ReadQuery);
  } else {
    flow.query = ReadSourceOfEvents(tokens);
  }
  tokens.Expect("KEYS");
  flow.keys = tokens.TakeColumnNames();
  ReadChangeClauses(tokens, flow);
  flow.body = tokens.Since(start);
  return flow;
}

ast::Flow ReadInlineFlow(TokenStream& tokens) {
  const bool is_auto_cdc = AcceptAutoCdc(tokens);
  if (!is_auto_cdc && !tokens.At("REPLACE") && !tokens.Accept("INSERT")) tokens.Fail("INSERT, REPLACE or AUTO CDC");
  const bool is_once = tokens.Accept("ONCE");
  ast::Flow flow = is_auto_cdc ? ReadChangeFlow(tokens) : ReadInsertFlow(tokens);
  flow.is_once = is_once;
  return flow;
}

ast::CreateFlow ReadCreateFlow(TokenStream& tokens) {
  const ast::QualifiedName name = tokens.TakeQualifiedName("a name for the flow");
  ast::CreateFlow statement{.name = ast::Identifier{name.parts.back(), name.position}};
  if (tokens.Accept("COMMENT")) tokens.TakeString("a comment in quotes");
  tokens.Refuse({"DEPENDS", "ON"}, "DEPENDS ON");
  tokens.Expect("AS");
  const bool is_auto_cdc = AcceptAutoCdc(tokens);
  if (!is_auto_cdc && !tokens.Accept("INSERT")) tokens.Fail("INSERT or AUTO CDC");
  ReadTargetAndBody(tokens, is_auto_cdc, statement);
  return statement;
}

StatementNode ReadApplyChanges(TokenStream& tokens) {
  if (!tokens.AcceptAny({"CHANGES", "CDC"})) tokens.Fail("CHANGES or CDC");
  ast::CreateFlow statement;
  ReadTargetAndBody(tokens, true, statement);
  statement.name = {"from_" + NameOfSource(statement.flow), statement.target.position};
  return statement;
}

std::optional<StatementNode> TryReadAlterHistory(TokenStream& tokens, const ast::QualifiedName& name) {
  if (tokens.Accept({"FORGET", "HISTORY"})) return ast::ForgetHistory{name};
  if (tokens.Accept({"ACCEPT", "ROWS"})) return ast::AcceptRows{name};
  if (tokens.Accept({"SET", "FROZEN"})) return ast::SetFrozen{name, ReadFrozenCondition(tokens)};
  if (tokens.Accept({"UNSET", "FROZEN"})) {
    tokens.Accept("WHERE");
    return ast::SetFrozen{name};
  }
  if (!tokens.Accept("RESTART")) return std::nullopt;
  ast::RestartStreams restart{.name = name};
  if (tokens.Accept("STREAM")) restart.source = tokens.TakeQualifiedName("the name of a table");
  tokens.Expect("FROM");
  restart.is_from_now = tokens.At("NOW");
  if (!tokens.AcceptAny({"NOW", "BEGINNING"})) tokens.Fail("NOW or BEGINNING");
  return restart;
}

}  // namespace mlv::sql
