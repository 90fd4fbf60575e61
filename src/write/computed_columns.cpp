#include "write/computed_columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/column_rule.h"
#include "delta/columns.h"
#include "lake/columns.h"
#include "plan/binder.h"
#include "plan/coercion.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "plan/volatility.h"
#include "sql/parser.h"

namespace mlv::write {
namespace {

/// Wraps an error from a column's rule. It drops the position, which would point into the rule and not the statement.
Error ErrorOfRule(const Field& column, const std::string& sql, const Error& error) {
  return Error(
      {.code = error.code(),
       .message = fmt::format("the column {} cannot be computed as {}: {}", Quote(column.name), sql, error.message()),
       .hint = error.details().hint});
}

/// Binds a default, or with `visible` columns the expression of a generated column.
plan::ExpressionPtr BindColumnRule(const Field& column, const std::string& sql, const plan::Columns& visible,
                                   const plan::Settings& settings) try {
  const plan::ExpressionPtr value =
      plan::BindExpression(*sql::ParseExpression(sql), {{.columns = visible}}, {.settings = settings});
  if (plan::HasSubquery(value)) throw Error(ErrorCode::kInvalidQuery, "it has a subquery");
  if (!visible.empty() && plan::VolatilityOf(value) != plan::Volatility::kImmutable)
    throw Error(ErrorCode::kInvalidQuery, "it reads the clock or is random");
  return plan::CastForStore(value, column, settings);
} catch (const Error& error) {
  throw ErrorOfRule(column, sql, error);
}

/// A default that cannot be stored is refused now, and not with the first row that needs it.
void TryDefault(const Field& column, const plan::Settings& settings, engine::Engine& engine) {
  const plan::PlanPtr row = plan::MakeProject(plan::MakeValues({}, {Row()}), {DefaultOf(column, settings)}, {"value"});
  try {
    engine.Collect({.plan = row, .clock_micros = NowMicros(), .is_step = true});
  } catch (const Error& error) {
    throw ErrorOfRule(column, delta::RuleOf(column).default_sql, error);
  }
}

/// A generated column may read only the columns that are stored as they are given.
plan::Columns GivenColumns(const Schema& table, const plan::Columns& columns) {
  plan::Columns given;
  for (size_t index = 0; index < table.size(); ++index) {
    const delta::ColumnRule rule = delta::RuleOf(table[index]);
    if (rule.generated_sql.empty() && !rule.identity)
      given.push_back({columns[index].id, table[index].name, columns[index].type});
  }
  return given;
}

plan::ExpressionPtr GeneratedValue(const Field& column, const plan::ExpressionPtr& given,
                                   const plan::ExpressionPtr& computed) {
  const std::string fault = fmt::format("the column {} is generated as {}, but is given another value",
                                        Quote(column.name), delta::RuleOf(column).generated_sql);
  plan::ExpressionPtr fits = plan::MakeCall("isnull", {given});
  if (plan::IsOrdered(column.type)) fits = plan::MakeCall("or", {fits, plan::MakeCall("<=>", {given, computed})});
  return plan::MakeIf(fits, computed,
                      plan::Coerce(plan::MakeCall("raise_error", {plan::MakeString(fault)}), column.type, {}));
}

/// Returns the last value that the identity has given out, or the one before its start if it has given none.
Int128 LastIdentity(const delta::Identity& identity) {
  return identity.high_water_mark ? Int128{*identity.high_water_mark} : Int128{identity.start} - identity.step;
}

/// `number` counts the rows from 1.
plan::ExpressionPtr IdentityValue(const delta::Identity& identity, const plan::ExpressionPtr& number) {
  const auto literal = [](Int128 value) {
    return plan::MakeLiteral(Value(static_cast<int64_t>(value)), TypeId::kLong);
  };
  return plan::MakeCall("+", {literal(LastIdentity(identity)), plan::MakeCall("*", {number, literal(identity.step)})});
}

plan::PlanPtr WithRowNumbers(const plan::PlanPtr& rows) {
  const plan::ExpressionPtr number = plan::MakeExpression(plan::WindowCall{.order = {plan::SortOrder()}}, TypeId::kInt,
                                                          {plan::MakeCall("row_number", {}), plan::MakeBoolean(true)});
  return plan::MakePlan(plan::Window{{number}}, Concatenate(rows->columns, {plan::NewColumn("number", TypeId::kInt)}),
                        {rows});
}

/// Shows rows to a table's rules as they will be read back. The columns have their declared types, which decide how a
/// CHAR is compared, and an empty partition value is NULL.
plan::PlanPtr AsStored(plan::PlanPtr rows, const delta::Metadata& table) {
  plan::Expressions values = plan::MakeReferences(rows->columns);
  for (const size_t index : delta::PartitionIndexes(table)) {
    const DataType& type = table.schema[index].type;
    if (type.Is(TypeId::kString) || type.Is(TypeId::kBinary))
      values[index] = plan::MakeCall("nullif", {values[index], plan::MakeLiteral(Value(std::string()), type.id())});
  }
  plan::Columns columns;
  for (const plan::Column& column : rows->columns) {
    const size_t index = columns.size();
    columns.push_back(
        plan::NewColumn(column.name, index < table.schema.size() ? table.schema[index].type : column.type));
  }
  return plan::MakePlan(plan::Project{std::move(values)}, std::move(columns), {std::move(rows)});
}

}  // namespace

void CheckColumnRules(const Schema& columns, const plan::Settings& settings, engine::Engine& engine) {
  const plan::Columns given = GivenColumns(columns, plan::MakeValues(columns, {})->columns);
  for (const Field& column : columns) {
    const delta::ColumnRule rule = delta::RuleOf(column);
    if (!rule.default_sql.empty()) TryDefault(column, settings, engine);
    if (!rule.generated_sql.empty()) BindColumnRule(column, rule.generated_sql, given, settings);
    if (rule.identity && !column.type.Is(TypeId::kLong))
      throw Error(ErrorCode::kTypeMismatch, fmt::format("the identity column {} must be a BIGINT", Quote(column.name)));
  }
}

bool TakesPartInGeneration(const Schema& columns, size_t index, const plan::Settings& settings) {
  if (!delta::RuleOf(columns[index]).generated_sql.empty()) return true;
  const plan::Columns all = plan::MakeValues(columns, {})->columns;
  return std::ranges::any_of(columns, [&](const Field& column) {
    const std::string sql = delta::RuleOf(column).generated_sql;
    return !sql.empty() && plan::ColumnsIn(BindColumnRule(column, sql, all, settings)).contains(all[index].id);
  });
}

plan::ExpressionPtr DefaultOf(const Field& column, const plan::Settings& settings) {
  const std::string sql = delta::RuleOf(column).default_sql;
  return sql.empty() ? plan::MakeNull(column.type) : BindColumnRule(column, sql, {}, settings);
}

void RequireTakesValues(const Field& column) {
  const std::optional<delta::Identity> identity = delta::RuleOf(column).identity;
  if (!identity || identity->allows_explicit_insert) return;
  throw Error({.code = ErrorCode::kInvalidQuery,
               .message = fmt::format("the column {} is GENERATED ALWAYS AS IDENTITY, so it takes no value",
                                      Quote(column.name)),
               .hint = "List the other columns, or give it DEFAULT."});
}

plan::PlanPtr ComputeColumns(plan::PlanPtr rows, const delta::Metadata& table, const plan::Settings& settings,
                             bool numbers_rows) {
  rows = AsStored(std::move(rows), table);
  const Schema& columns = table.schema;
  const plan::Columns given = GivenColumns(columns, rows->columns);
  if (given.size() == columns.size()) return rows;
  const std::vector<std::string> names = FieldNames(plan::SchemaOf(*rows));
  plan::Expressions values = plan::MakeReferences(rows->columns);
  for (size_t index = 0; index < columns.size(); ++index) {
    const Field& column = columns[index];
    const delta::ColumnRule rule = delta::RuleOf(column);
    if (!rule.generated_sql.empty())
      values[index] =
          GeneratedValue(column, values[index], BindColumnRule(column, rule.generated_sql, given, settings));
    if (!rule.identity || !numbers_rows) continue;
    if (rows->columns.size() == values.size()) rows = WithRowNumbers(rows);
    values[index] = plan::MakeCall(
        "coalesce", {values[index], IdentityValue(*rule.identity, plan::MakeReference(rows->columns.back()))});
  }
  return AsStored(plan::MakeProject(std::move(rows), std::move(values), names), table);
}

void AdvanceIdentities(delta::Transaction& transaction, int64_t rows) {
  delta::Metadata metadata = transaction.metadata();
  bool has_identity = false;
  for (Field& column : metadata.schema) {
    delta::ColumnRule rule = delta::RuleOf(column);
    if (!rule.identity) continue;
    const Int128 last = LastIdentity(*rule.identity) + (Int128{rule.identity->step} * rows);
    if (!FitsIntegral(last, TypeId::kLong))
      throw Error(ErrorCode::kArithmeticOverflow,
                  fmt::format("the identity column {} has no values left", Quote(column.name)));
    rule.identity->high_water_mark = static_cast<int64_t>(last);
    delta::SetRule(column, rule);
    has_identity = true;
  }
  // Two writers that both move the mark conflict, so no value is given out twice.
  if (has_identity && rows > 0) transaction.Alter(std::move(metadata));
}

engine::WriteResult WriteNewRows(StagedCommit& commit, engine::Query query, const lake::ObjectName& name,
                                 const plan::Settings& settings) {
  const Schema columns = commit.transaction().metadata().schema;
  const Schema given = plan::SchemaOf(*query.plan);
  plan::Expressions defaults;
  plan::Columns added;
  bool numbers_rows = false;
  for (const Field& column : columns) {
    if (FindField(given, column.name)) {
      RequireTakesValues(column);
      continue;
    }
    numbers_rows = numbers_rows || delta::RuleOf(column).identity;
    defaults.push_back(DefaultOf(column, settings));
    added.push_back(plan::NewColumn(column.name, column.type));
  }
  query.plan = lake::MatchColumns(plan::MakeExtension(query.plan, defaults, added), columns, name, settings);
  query.plan = ComputeColumns(query.plan, commit.transaction().metadata(), settings, numbers_rows);
  commit.SetSettings(settings);
  engine::WriteResult written = commit.Write(query);
  if (numbers_rows) AdvanceIdentities(commit.transaction(), written.rows_written);
  return written;
}

}  // namespace mlv::write
