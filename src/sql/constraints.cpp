// The constraints of a materialized lake view.

#include <algorithm>
#include <charconv>

#include "base/overloaded.h"
#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

bool StartsRule(const TokenStream& tokens) {
  return tokens.At({"CHECK", "("}) || tokens.At({"UNIQUE", "("}) || tokens.At({"FOREIGN", "KEY"}) ||
         tokens.At({"PRIMARY", "KEY"}) || tokens.At({"DROP", "LIMIT"});
}

ast::ForeignKeyRule ReadReferences(TokenStream& tokens, std::vector<ast::Identifier> columns) {
  ast::ForeignKeyRule key{.columns = std::move(columns)};
  tokens.Expect("REFERENCES");
  key.parent = tokens.TakeQualifiedName("the name of a table or view");
  const size_t start = tokens.offset();
  key.parent_columns = tokens.At("(") ? tokens.TakeColumnNames() : key.columns;
  if (key.parent_columns.size() != key.columns.size()) {
    ThrowSyntax("the foreign key has " + Counted(std::ssize(key.columns), "column") + ", but references " +
                    std::to_string(key.parent_columns.size()),
                tokens.Since(start));
  }
  return key;
}

decltype(ast::Rule::node) ReadRuleNode(TokenStream& tokens) {
  if (tokens.AcceptAny({"CHECK", "EXPECT"})) return ast::CheckRule{tokens.InParentheses(ReadStoredExpression)};
  if (tokens.Accept("UNIQUE")) return ast::UniqueRule{tokens.TakeColumnNames()};
  if (tokens.Accept({"PRIMARY", "KEY"}))
    return ast::UniqueRule{.columns = tokens.TakeColumnNames(), .is_primary = true};
  if (tokens.Accept({"FOREIGN", "KEY"})) return ReadReferences(tokens, tokens.TakeColumnNames());
  if (tokens.Accept({"DROP", "LIMIT"})) return ReadDropLimitRule(tokens);
  tokens.Fail("CHECK, UNIQUE, PRIMARY KEY, FOREIGN KEY or DROP LIMIT");
}

// Reads ON VIOLATION, which is Databricks's spelling of ON MISMATCH.
MismatchAction ReadViolationAction(TokenStream& tokens) {
  if (!tokens.Accept({"ON", "VIOLATION"})) return MismatchAction::kWarn;
  if (tokens.Accept({"DROP", "ROW"})) return MismatchAction::kDrop;
  if (!tokens.Accept({"FAIL", "UPDATE"})) tokens.Fail("DROP ROW or FAIL UPDATE");
  return MismatchAction::kFail;
}

MismatchAction ReadMismatchAction(TokenStream& tokens) {
  // Databricks's options after a key, such as RELY, only inform its optimiser, so all but NOT ENFORCED are skipped.
  bool is_enforced = true;
  while (true) {
    if (tokens.Accept({"NOT", "ENFORCED"})) {
      is_enforced = false;
    } else if (!tokens.AcceptAny({"RELY", "NORELY", "DEFERRABLE", "ENABLE", "NOVALIDATE"}) &&
               !tokens.Accept({"INITIALLY", "DEFERRED"})) {
      break;
    }
  }
  if (!tokens.Accept("ON")) return is_enforced ? MismatchAction::kFail : MismatchAction::kWarn;
  tokens.Expect("MISMATCH");
  if (!tokens.Peek().IsAny({"DROP", "FAIL", "WARN"})) tokens.Fail("DROP, FAIL or WARN");
  return ActionNamed(ToUpper(tokens.Take().text));
}

std::string DefaultConstraintName(const ast::Rule& rule, size_t number) {
  const auto named_by = [](std::string name, const std::vector<ast::Identifier>& columns) {
    for (const ast::Identifier& column : columns) name += "_" + column.name;
    return name;
  };
  const Overloaded names{
      [&](const ast::CheckRule&) { return "check_" + std::to_string(number); },
      [&](const ast::UniqueRule& key) { return key.is_primary ? "primary_key" : named_by("unique", key.columns); },
      [&](const ast::ForeignKeyRule& key) { return named_by("foreign_key", key.columns); },
      [](const ast::DropLimitRule&) { return std::string("drop_limit"); }};
  return std::visit(names, rule.node);
}

/// Appends the constraint, with a default name if it has none. Throws if its name is already taken.
void AppendConstraint(ast::Constraint constraint, std::vector<ast::Constraint>& constraints) {
  if (constraint.name.name.empty())
    constraint.name = {DefaultConstraintName(constraint.rule, constraints.size() + 1), constraint.rule.position};
  const auto has_same_name = [&](const ast::Constraint& other) {
    return EqualsIgnoreCase(other.name.name, constraint.name.name);
  };
  if (std::ranges::any_of(constraints, has_same_name)) {
    ThrowSyntax("there is already a constraint named " + Quote(constraint.name.name), constraint.name.position);
  }
  constraints.push_back(std::move(constraint));
}

}  // namespace

bool StartsConstraint(const TokenStream& tokens) { return tokens.At("CONSTRAINT") || StartsRule(tokens); }

ast::DropLimitRule ReadDropLimitRule(TokenStream& tokens) {
  constexpr std::string_view kExpected = "a limit such as 5 PERCENT or 100 ROWS";
  const std::string_view digits = tokens.Peek().text;
  ast::DropLimitRule limit;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), limit.most).ptr;
  if (tokens.Peek().kind != TokenKind::kNumber || end != digits.data() + digits.size()) tokens.Fail(kExpected);
  const Position number = tokens.Take().position();
  limit.is_percent = tokens.AcceptAny({"PERCENT", "%"});
  if (!limit.is_percent && !tokens.AcceptAny({"ROWS", "ROW"})) tokens.Fail("PERCENT or ROWS");
  if (limit.is_percent && limit.most > 100) ThrowSyntax("a share cannot be over 100 PERCENT", number);
  return limit;
}

ast::Rule ReadRule(TokenStream& tokens) {
  const size_t start = tokens.offset();
  return {.node = ReadRuleNode(tokens), .position = tokens.Since(start)};
}

void ReadConstraint(TokenStream& tokens, std::vector<ast::Constraint>& constraints) {
  ast::Constraint constraint;
  const bool is_named = tokens.Accept("CONSTRAINT");
  if (is_named && StartsRule(tokens)) tokens.Fail("a name for the constraint");
  if (is_named) constraint.name = tokens.TakeName("a name for the constraint");
  const bool is_expectation = tokens.At("EXPECT");
  constraint.rule = ReadRule(tokens);
  constraint.on_mismatch = is_expectation ? ReadViolationAction(tokens) : ReadMismatchAction(tokens);
  AppendConstraint(std::move(constraint), constraints);
}

ast::AlterViewConstraints ReadConstraintChanges(TokenStream& tokens, const ast::QualifiedName& view) {
  ast::AlterViewConstraints changes{.name = view};
  for (bool more = true; more; more = tokens.Accept(",")) {
    if (tokens.Accept({"DROP", "CONSTRAINT"})) {
      changes.dropped.push_back({view, tokens.Accept({"IF", "EXISTS"}), tokens.TakeName("the name of a constraint")});
      continue;
    }
    if (!tokens.Accept("ADD") || !tokens.At("CONSTRAINT")) tokens.Fail("ADD CONSTRAINT or DROP CONSTRAINT");
    ReadConstraint(tokens, changes.added);
  }
  return changes;
}

bool TryReadKeyOfColumn(TokenStream& tokens, const ast::Identifier& column, std::vector<ast::Constraint>& constraints) {
  const size_t ahead = tokens.At("CONSTRAINT") ? 2 : 0;
  if (!tokens.Peek(ahead).IsAny({"PRIMARY", "FOREIGN", "REFERENCES"})) return false;
  ast::Constraint constraint;
  if (tokens.Accept("CONSTRAINT")) constraint.name = tokens.TakeName("a name for the constraint");
  const size_t start = tokens.offset();
  if (tokens.Accept({"PRIMARY", "KEY"})) {
    constraint.rule.node = ast::UniqueRule{.columns = {column}, .is_primary = true};
  } else {
    tokens.Accept({"FOREIGN", "KEY"});
    constraint.rule.node = ReadReferences(tokens, {column});
  }
  constraint.rule.position = tokens.Since(start);
  constraint.rule.is_on_column = true;
  constraint.on_mismatch = ReadMismatchAction(tokens);
  AppendConstraint(std::move(constraint), constraints);
  return true;
}

}  // namespace mlv::sql
