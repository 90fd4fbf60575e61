#include "project/change.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/append.h"
#include "base/text.h"
#include "delta/columns.h"
#include "lake/flows.h"
#include "sql/parser.h"

namespace mlv::project {
namespace {

std::string Label(const lake::Constraint& rule) { return "the rule " + rule.name; }
std::string Label(const lake::Flow& flow) { return lake::DescribeFlow(flow); }

bool MeansTheSame(const lake::Constraint& left, const lake::Constraint& right) {
  return left.action == right.action && sql::CanonicalSql(left.rule) == sql::CanonicalSql(right.rule);
}

bool MeansTheSame(const lake::Flow& left, const lake::Flow& right) {
  return sql::CanonicalSql(left.body) == sql::CanonicalSql(right.body);
}

/// Lists the rules or flows that are new, changed or gone.
template <typename Item>
std::vector<std::string> CompareByName(const std::vector<Item>& stored, const std::vector<Item>& wanted) {
  std::vector<std::string> reasons;
  for (const Item& item : wanted) {
    const auto old = std::ranges::find(stored, item.name, &Item::name);
    if (old == stored.end()) {
      reasons.push_back(Label(item) + " is new");
    } else if (!MeansTheSame(*old, item)) {
      reasons.push_back(Label(item) + " changed");
    }
  }
  for (const Item& item : stored) {
    if (std::ranges::count(wanted, item.name, &Item::name) == 0) reasons.push_back(Label(item) + " is gone");
  }
  return reasons;
}

std::vector<std::string> CompareDefinitions(const lake::Definition& stored, const lake::Definition& wanted) {
  if (MeaningOf(stored) == MeaningOf(wanted)) return {};
  std::vector<std::string> reasons;
  if (sql::CanonicalSql(stored.query) != sql::CanonicalSql(wanted.query)) reasons.emplace_back("its query changed");
  Append(reasons, CompareByName(stored.flows, wanted.flows));
  if (stored.declared_columns != wanted.declared_columns) reasons.emplace_back("its declared columns changed");
  if (stored.freeze != wanted.freeze) reasons.emplace_back("the condition on its frozen rows changed");
  if (stored.files != wanted.files) reasons.emplace_back("its files or their options changed");
  if (stored.python_functions != wanted.python_functions) reasons.emplace_back("its Python functions changed");
  if (stored.settings != wanted.settings) reasons.emplace_back("its settings changed");
  Append(reasons, CompareByName(stored.constraints, wanted.constraints));
  if (reasons.empty()) reasons.emplace_back("its definition changed");
  return reasons;
}

std::vector<std::string> CompareProperties(const delta::Properties& stored, const delta::Properties& wanted) {
  std::vector<std::string> reasons;
  for (const auto& [key, value] : wanted) {
    if (stored.contains(key) && stored.at(key) == value) continue;
    if (key != lake::kProjectProperty) {
      reasons.push_back(fmt::format("{} becomes {}", key, QuoteString(value)));
    } else if (stored.contains(key)) {
      reasons.push_back("this project takes it over from the project " + Quote(stored.at(key)));
    } else {
      reasons.emplace_back("this project takes it over");
    }
  }
  for (const auto& [key, value] : stored) {
    if (!wanted.contains(key)) reasons.push_back(key + " is unset");
  }
  return reasons;
}

}  // namespace

std::string_view ActionName(Action action) {
  constexpr std::array<std::string_view, 6> kNames{"add", "alter", "rebuild", "describe", "remove", "break"};
  return kNames.at(static_cast<size_t>(action));
}

std::string ColumnChange::Describe() const {
  if (before.empty()) return fmt::format("+ {} {}", QuoteIfNeeded(name), after);
  if (after.empty()) return "- " + QuoteIfNeeded(name);
  return fmt::format("~ {} {} -> {}", QuoteIfNeeded(name), before, after);
}

std::vector<ColumnChange> CompareColumns(const Schema& stored, const Schema& wanted) {
  std::vector<ColumnChange> changes;
  for (const Field& field : wanted) {
    const auto old = FindField(stored, field.name);
    const std::string before = old ? stored[*old].type.ToSql() : "";
    if (before != field.type.ToSql()) changes.push_back({field.name, before, field.type.ToSql()});
  }
  for (const Field& field : stored) {
    if (!FindField(wanted, field.name)) changes.push_back({field.name, field.type.ToSql(), ""});
  }
  return changes;
}

std::vector<std::string> CompareMeaning(const lake::Object& stored, const lake::Object& wanted) {
  if (!stored.definition) return {"its stored definition cannot be read"};
  std::vector<std::string> reasons = CompareDefinitions(*stored.definition, wanted.RequireDefinition());
  if (!stored.snapshot) return reasons;
  const delta::Metadata& before = stored.snapshot->metadata();
  const delta::Metadata& after = wanted.snapshot->metadata();
  if (before.partition_columns != after.partition_columns) reasons.emplace_back("its partitions changed");
  if (ColumnMappingOf(before) != ColumnMappingOf(after)) reasons.emplace_back("its column mapping changed");
  // A sensitive view keeps no rejected rows, so this change needs a rebuild to delete or to collect them.
  if (lake::IsMarkedSensitive(before.properties) != lake::IsMarkedSensitive(after.properties))
    reasons.emplace_back(lake::IsMarkedSensitive(after.properties) ? "it becomes sensitive"
                                                                   : "it is no longer sensitive");
  return reasons;
}

std::vector<std::string> CompareDescription(const lake::Object& stored, const lake::Object& wanted) {
  std::vector<std::string> reasons =
      CompareProperties(lake::DeclaredProperties(stored.properties), lake::DeclaredProperties(wanted.properties));
  if (stored.comment != wanted.comment) reasons.emplace_back("its description changed");
  const lake::Definition& before = stored.RequireDefinition();
  const lake::Definition& after = wanted.RequireDefinition();
  if (before.column_comments != after.column_comments) reasons.emplace_back("the descriptions of its columns changed");
  if (before.query != after.query || before.flows != after.flows || before.constraints != after.constraints)
    reasons.emplace_back("the comments or layout of its SQL changed");
  return reasons;
}

}  // namespace mlv::project
