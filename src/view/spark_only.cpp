#include "view/spark_only.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "engine/spark/spark_engine.h"
#include "lake/lake.h"
#include "plan/functions/registry.h"
#include "sql/lexer.h"
#include "sql/parser.h"
#include "sql/table_names.h"
#include "view/rule_binder.h"

namespace mlv::view {
namespace {

std::vector<sql::Token> TokensOf(std::string_view text) {
  std::vector<sql::Token> tokens;
  sql::Lexer lexer(text, 0);
  while (tokens.empty() || tokens.back().kind != sql::TokenKind::kEnd) tokens.push_back(lexer.Next());
  return tokens;
}

/// Refuses what would run code from the lake, or read a table that lineage and pinning cannot see.
void RefuseHiddenWork(std::string_view text) {
  const std::vector<sql::Token> tokens = TokensOf(text);
  for (size_t index = 0; index + 1 < tokens.size(); ++index) {
    const sql::Token& next = tokens[index + 1];
    const std::string name = tokens[index].IsName() ? ToLower(sql::Unquote(tokens[index])) : "";
    if (next.Is("(") && (name == "reflect" || name == "try_reflect" || name == "java_method" || name == "identifier"))
      ThrowUnsupported(Quote(name) + " in a stored view, on any engine,");
    if (name == "using" && next.kind == sql::TokenKind::kString)
      ThrowUnsupported("SELECT TRANSFORM in a stored view, on any engine,");
  }
}

/// Returns the volatility of what starts with the word `token`, which `next` follows.
plan::Volatility VolatilityOfWord(const sql::Token& token, const sql::Token& next) {
  using enum plan::Volatility;
  // These have no row in the table of functions, since only Spark runs them.
  if (next.Is("(") && token.IsAny({"SHUFFLE", "UNIFORM", "RANDSTR", "TABLESAMPLE"})) return kRandom;
  if (token.Is("CURRENT_TIME")) return kClock;
  const bool is_call = next.Is("(") || token.IsAny({"CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP"});
  const plan::FunctionSpec* function =
      is_call && token.IsName() ? plan::FindFunction(ToLower(sql::Unquote(token))) : nullptr;
  return function != nullptr ? function->volatility : kImmutable;
}

plan::Volatility VolatilityOfConstant(const std::string& text) {
  const NamedTime named = ParseNamedTime(text).value_or(NamedTime::kEpoch);
  if (named == NamedTime::kNow) return plan::Volatility::kClock;
  return named != NamedTime::kEpoch || ParseBareTime(text) ? plan::Volatility::kDate : plan::Volatility::kImmutable;
}

plan::Volatility VolatilityOfText(std::string_view text) {
  const std::vector<sql::Token> tokens = TokensOf(text);
  const bool reads_clock = sql::CanonicalSql(text).find("unix_timestamp ( )") != std::string::npos;
  plan::Volatility most = reads_clock ? plan::Volatility::kClock : plan::Volatility::kImmutable;
  for (size_t index = 0; index + 1 < tokens.size(); ++index) {
    const sql::Token& token = tokens[index];
    most = std::max(most, token.kind == sql::TokenKind::kString ? VolatilityOfConstant(sql::Unquote(token))
                                                                : VolatilityOfWord(token, tokens[index + 1]));
  }
  return most;
}

/// Returns a source's name in the rewritten text. That is its own, by which the query may qualify columns, unless the
/// name could mean something else.
std::string NameInText(const ast::QualifiedName& table, const std::vector<ast::QualifiedName>& tables,
                       const std::vector<sql::Token>& tokens) {
  const std::string& name = table.parts.back();
  bool is_taken = std::ranges::any_of(tables, [&](const ast::QualifiedName& other) {
    return EqualsIgnoreCase(other.parts.back(), name) &&
           !std::ranges::equal(other.parts, table.parts, EqualsIgnoreCase);
  });
  for (size_t index = 0; index + 2 < tokens.size(); ++index) {
    const bool is_defined = tokens[index + 1].Is("(") || (tokens[index + 1].Is("AS") && tokens[index + 2].Is("("));
    is_taken =
        is_taken || (is_defined && tokens[index].IsName() && EqualsIgnoreCase(sql::Unquote(tokens[index]), name));
  }
  return is_taken && table.parts.size() > 1 ? fmt::format("mlv_source_{}", table.position.offset) : ToLower(name);
}

/// Returns the text of a check that only Spark can compute, or an empty string for any other rule.
std::string CheckForSpark(const lake::Constraint& constraint, const plan::Columns& columns,
                          const plan::BindContext& context) {
  const ast::Rule rule = sql::ParseRule(constraint.rule);
  const auto* check = std::get_if<ast::CheckRule>(&rule.node);
  try {
    if (check != nullptr) plan::BindCheck(*check->condition, columns, {}, context);
    return {};
  } catch (const Error& error) {
    if (!MayRunOnSpark(error)) return {};
    return constraint.rule.substr(check->condition->position.offset, check->condition->position.length);
  }
}

}  // namespace

bool MayRunOnSpark(const Error& refusal) {
  if (refusal.details().holds_on_spark) return false;
  return refusal.code() == ErrorCode::kUnsupported || refusal.code() == ErrorCode::kUnsupportedType ||
         refusal.code() == ErrorCode::kUnresolvedFunction;
}

engine::spark::QueryText BindSourcesOfText(const lake::Definition& definition, const plan::BindContext& context) try {
  std::vector<ast::QualifiedName> tables = sql::TablesNamedIn(*sql::ParseViewQuery(definition.query));
  std::ranges::sort(tables, std::greater(), [](const ast::QualifiedName& table) { return table.position.offset; });
  const std::vector<sql::Token> tokens = TokensOf(definition.query);
  engine::spark::QueryText text{.sql = definition.query, .functions = definition.python_functions};
  for (const ast::QualifiedName& table : tables) {
    const std::string name = NameInText(table, tables, tokens);
    text.sql.replace(table.position.offset, table.position.length, Quote(name));
    if (std::ranges::none_of(text.sources, [&](const auto& source) { return source.first == name; }))
      text.sources.emplace_back(name, BindWholeTable(table, context));
  }
  return text;
} catch (Error& error) {
  error.Locate(definition.query);
  throw;
}

plan::ViewQuery BindSparkOnly(lake::Lake& lake, const lake::Definition& definition, const plan::BindContext& context,
                              std::optional<Schema> columns) {
  RefuseHiddenWork(definition.query);
  engine::spark::QueryText text = BindSourcesOfText(definition, context);
  if (!columns) columns = lake.spark().Describe(text, definition.settings);
  const plan::Columns own = plan::MakeValues(*columns, {})->columns;
  std::string checks;
  for (const lake::Constraint& constraint : definition.constraints) {
    const std::string check = CheckForSpark(constraint, own, context);
    if (check.empty() || std::ranges::count(*columns, constraint.rule, &Field::name) > 0) continue;
    RefuseHiddenWork(check);
    if (!sql::TablesNamedIn(*sql::ParseQuery("SELECT " + check)).empty())
      throw Error(ErrorCode::kInvalidQuery, fmt::format("the check {} has a subquery", Quote(constraint.name)));
    checks += fmt::format(", ({}\n) AND TRUE", check);
    columns->push_back({.name = constraint.rule, .type = TypeId::kBoolean});
  }
  if (!checks.empty()) text.sql = fmt::format("SELECT *{} FROM ({}\n)", checks, text.sql);
  const plan::Volatility volatility = VolatilityOfText(text.sql);
  const plan::PlanPtr scan =
      plan::MakeScan(std::make_shared<engine::spark::TextTable>(std::move(text), std::move(*columns), volatility));
  const auto first_check = scan->columns.begin() + std::ssize(own);
  return {.plan = plan::MakeSelection(scan, {scan->columns.begin(), first_check}),
          .inputs = plan::NamesOfColumns({first_check, scan->columns.end()})};
}

ast::Rule RuleOverInputs(const lake::Constraint& constraint, const ast::Rule& rule, const plan::Names& inputs) {
  if (std::ranges::count(inputs, constraint.rule, &plan::Name::name) == 0) return rule;
  const auto input = std::make_shared<const ast::Expression>(ast::ColumnReference{{constraint.rule}}, rule.position);
  return {.node = ast::CheckRule{input}, .position = rule.position};
}

}  // namespace mlv::view
