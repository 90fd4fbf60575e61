#include "write/table_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "delta/properties.h"
#include "delta/schema_json.h"
#include "lake/layout.h"
#include "plan/binder.h"
#include "plan/declared_text.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "sql/parser.h"
#include "write/row_text.h"

namespace mlv::write {
namespace {

// The annotation is {"expression": {"expression": "x > 3"}}. Anything else is returned as it is, and fails to parse.
std::string InvariantSql(const std::string& annotation) {
  const std::string sql = StringAt(Json::parse(annotation, nullptr, false), {"expression", "expression"});
  return sql.empty() ? annotation : sql;
}

}  // namespace

TableRules::TableRules(const storage::Place& table, const delta::Metadata& metadata, plan::Columns columns,
                       plan::Settings settings)
    : table_name_(lake::NameOfFolder(table).Quoted()), columns_(std::move(columns)), settings_(std::move(settings)) {
  for (size_t index = 0; index < metadata.schema.size(); ++index) columns_.at(index).name = metadata.schema[index].name;
  for (size_t index = 0; index < metadata.schema.size(); ++index) {
    const Field& column = metadata.schema[index];
    AddColumnRules(column, Quote(column.name), plan::MakeReference(columns_[index]), nullptr);
    if (!column.type.HasLengthLimit()) continue;
    rules_.push_back({.code = ErrorCode::kDeltaTextTooLong,
                      .breach = fmt::format("column {} of {} is {}, but would get longer text in", Quote(column.name),
                                            table_name_, column.type.ToDeclaredSql()),
                      .predicate = plan::FitsLengths(plan::MakeReference(columns_[index]), column.type)});
  }
  for (const auto& [name, sql] : delta::CheckConstraints(metadata))
    AddCheck("the CHECK constraint " + Quote(name), sql);
}

// A NOT NULL field may be NULL where the struct around it is, which is what `excused` tests.
void TableRules::AddColumnRules(const Field& field, const std::string& path, const plan::ExpressionPtr& value,
                                const plan::ExpressionPtr& excused) {
  if (!field.nullable) {
    const plan::ExpressionPtr present = plan::MakeCall("isnotnull", {value});
    rules_.push_back({.code = ErrorCode::kDeltaNotNull,
                      .breach = fmt::format("column {} of {} is NOT NULL, but would be NULL in", path, table_name_),
                      .predicate = excused ? plan::MakeCall("or", {excused, present}) : present});
  }
  if (const std::string invariant = delta::FieldAnnotations(field)["delta.invariants"]; !invariant.empty()) {
    AddCheck("the invariant on " + path, InvariantSql(invariant));
  }
  if (!field.type.Is(TypeId::kStruct)) return;
  for (size_t index = 0; index < field.type.fields().size(); ++index) {
    const Field& inner = field.type.fields()[index];
    AddColumnRules(inner, path + "." + Quote(inner.name), plan::MakeFieldAccess(value, index),
                   plan::MakeCall("isnull", {value}));
  }
}

void TableRules::AddCheck(const std::string& what, const std::string& sql) {
  try {
    rules_.push_back({.breach = fmt::format("{} ({}) of {} would be violated by", what, sql, table_name_),
                      .predicate = plan::BindPredicate(*sql::ParseExpression(sql), {{.columns = columns_}},
                                                       {.settings = settings_})});
  } catch (const Error& error) {
    throw Error(
        ErrorCode::kDeltaUnsupportedFeature,
        fmt::format("cannot write {}, because {} ({}) cannot be checked: {}", table_name_, what, sql, error.message()));
  }
}

std::vector<engine::RowCheck> TableRules::After(std::vector<engine::RowCheck> checks) const {
  const size_t given = checks.size();
  for (const Rule& rule : rules_) {
    plan::ExpressionPtr predicate = rule.predicate;
    for (const engine::RowCheck& check : std::span(checks).first(given)) {
      if (check.action == MismatchAction::kDrop)
        predicate = plan::MakeIf(check.predicate, predicate, plan::MakeBoolean(true));
    }
    checks.push_back({.predicate = predicate});
  }
  return checks;
}

void TableRules::Enforce(engine::WriteResult& result) const {
  const size_t first = result.checks.size() - rules_.size();
  for (size_t index = 0; index < rules_.size(); ++index) {
    const engine::CheckOutcome& outcome = result.checks.at(first + index);
    if (outcome.violations == 0) continue;
    const Rule& rule = rules_[index];
    throw Error(rule.code, fmt::format("{} {}{}", rule.breach, Counted(outcome.violations, "row"),
                                       DescribeExamples(columns_, {.predicate = rule.predicate}, outcome, settings_)));
  }
  result.checks.resize(first);
}

bool TableRules::IsChecked(size_t column) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.code == ErrorCode::kDeltaConstraint && plan::ColumnsIn(rule.predicate).contains(columns_.at(column).id);
  });
}

}  // namespace mlv::write
