#include "incremental/keys.h"

#include <algorithm>

#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::incremental {
namespace {

/// A key may have a thousand parts, and more conditions than these seldom skip more.
constexpr int kMostBoundedParts = 6;

/// Statistics do not bound NaN or nested values.
bool CanBeBounded(const DataType& type) {
  return !type.IsNested() && !type.IsFloating() && !type.Is(TypeId::kNull) && !type.Is(TypeId::kBinary) &&
         !type.IsEncoded();
}

/// Returns the wide gaps between neighbours in `values`, which must be sorted.
std::vector<std::pair<Value, Value>> FindGaps(const Value::Items& values, const DataType& type) {
  constexpr double kLeastShareOfRange = 0.05;
  std::vector<std::pair<Value, Value>> gaps;
  if (!type.IsIntegral() && !type.IsDatetime()) return gaps;
  const auto distance = [](const Value& from, const Value& to) {
    return static_cast<double>(to.integer()) - static_cast<double>(from.integer());
  };
  const double least = distance(values.front(), values.back()) * kLeastShareOfRange;
  for (size_t index = 1; index < values.size(); ++index) {
    if (distance(values[index - 1], values[index]) > least) gaps.emplace_back(values[index - 1], values[index]);
  }
  return gaps;
}

void SortDistinctValues(Value::Items& values, const DataType& type) {
  if (!type.IsIntegral() && !type.IsDatetime()) {
    std::ranges::sort(values, [](const Value& left, const Value& right) { return Compare(left, right) < 0; });
    values.erase(std::ranges::unique(values).begin(), values.end());
    return;
  }
  // Most keys are integers, which sort many times faster as such.
  std::vector<int64_t> numbers;
  numbers.reserve(values.size());
  for (const Value& value : values) numbers.push_back(value.integer());
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  values.clear();
  for (const int64_t number : numbers) values.emplace_back(number);
}

void SummariseValues(Value::Items values, const DataType& type, int64_t most_listed, KeySummary& summary) {
  summary.has_null = std::erase_if(values, [](const Value& value) { return value.is_null(); }) > 0;
  if (!summary.has_bounds || values.empty()) return;
  SortDistinctValues(values, type);
  summary.lowest = values.front();
  summary.highest = values.back();
  if (std::ssize(values) > most_listed) summary.gaps = FindGaps(values, type);
  summary.values = std::make_shared<const Value::Items>(std::move(values));
}

void SummariseByReading(const plan::PlanPtr& rows, std::vector<KeyPart>& parts, Workspace& workspace) {
  std::vector<Row> keys = workspace.Read(SourcesOf(rows, parts));
  for (size_t index = 0; index < parts.size(); ++index) {
    Value::Items values;
    values.reserve(keys.size());
    for (Row& key : keys) values.push_back(std::move(key[index]));
    SummariseValues(std::move(values), parts[index].source->type, workspace.thresholds().listed_keys,
                    parts[index].summary);
  }
}

void SummariseInEngine(const plan::PlanPtr& rows, int64_t count, std::vector<KeyPart>& parts, Workspace& workspace) {
  plan::Expressions aggregates;
  for (const KeyPart& part : parts) {
    aggregates.push_back(plan::MakeCall("count", {part.source}));
    if (!part.summary.has_bounds) continue;
    aggregates.push_back(plan::MakeCall("min", {part.source}));
    aggregates.push_back(plan::MakeCall("max", {part.source}));
  }
  const Row row = workspace.Read(plan::MakeAggregate(rows, {}, std::move(aggregates))).at(0);
  auto cell = row.begin();
  for (KeyPart& part : parts) {
    part.summary.has_null = (cell++)->integer() < count;
    if (!part.summary.has_bounds) continue;
    part.summary.lowest = *cell++;
    part.summary.highest = *cell++;
  }
}

void Summarise(const plan::PlanPtr& rows, int64_t count, std::vector<KeyPart>& parts, Workspace& workspace) {
  int bounded = 0;
  for (KeyPart& part : parts) {
    part.summary = {.has_bounds = CanBeBounded(part.source->type) && ++bounded <= kMostBoundedParts};
  }
  if (count * std::ssize(parts) <= workspace.thresholds().read_keys) {
    SummariseByReading(rows, parts, workspace);
  } else {
    SummariseInEngine(rows, count, parts, workspace);
  }
}

bool FindsNull(const KeyPart& part) { return part.matches_null && part.summary.has_null; }

/// Returns conditions that every key meets. Each is a list of alternatives, the form by which engines skip row groups.
std::vector<plan::Expressions> BoundsOf(const KeyPart& part, int64_t most_listed) {
  const KeySummary& summary = part.summary;
  const auto compare = [&](std::string_view comparison, const Value::Items& values) {
    plan::Expressions operands{part.target};
    for (const Value& value : values) operands.push_back(plan::MakeLiteral(value, part.target->type));
    return plan::MakeCall(comparison, std::move(operands));
  };
  if (summary.lowest.is_null()) return {{plan::MakeBoolean(false)}};
  std::vector<plan::Expressions> conditions{{compare(">=", {summary.lowest})}, {compare("<=", {summary.highest})}};
  for (const auto& [before, after] : summary.gaps)
    conditions.push_back({compare("<=", {before}), compare(">=", {after})});
  if (summary.values && std::ssize(*summary.values) <= most_listed)
    conditions.push_back({compare("in", *summary.values)});
  return conditions;
}

plan::PlanPtr WithWantedKeys(const plan::PlanPtr& scan, const Keys& keys, bool may_recur) {
  auto wanted = std::make_shared<plan::WantedKeys>(plan::WantedKeys{.may_recur = may_recur});
  for (const KeyPart& part : keys.parts) {
    const auto* target = part.target->As<plan::ColumnReference>();
    if (target == nullptr || !part.summary.values) continue;
    const DataType& type = part.target->type;
    if (type.id() != part.source->type.id() || type.scale() != part.source->type.scale()) continue;
    const auto column = std::ranges::find(scan->columns, target->id, &plan::Column::id);
    if (column == scan->columns.end()) continue;
    wanted->columns.push_back({static_cast<size_t>(column - scan->columns.begin()), *part.summary.values});
    if (FindsNull(part)) wanted->columns.back().values.emplace_back();
  }
  if (wanted->columns.empty()) return scan;
  return plan::MakePlan(plan::Scan{std::get<plan::Scan>(scan->node).table, std::move(wanted)}, scan->columns);
}

}  // namespace

Keys Keys::Translated(const std::function<plan::ExpressionPtr(const plan::ExpressionPtr&)>& translate) const {
  Keys translated{.rows = rows, .hops = hops};
  for (const KeyPart& part : parts) {
    if (plan::ExpressionPtr target = translate(part.target))
      translated.parts.emplace_back(part).target = std::move(target);
  }
  return translated;
}

Keys Keys::Over(const plan::Columns& columns) const {
  return Translated(
      [&](const plan::ExpressionPtr& target) { return plan::IsOver(target, columns) ? target : nullptr; });
}

plan::PlanPtr SourcesOf(const plan::PlanPtr& rows, const std::vector<KeyPart>& parts) {
  plan::Expressions sources;
  for (const KeyPart& part : parts) sources.push_back(part.source);
  return plan::MakeProject(rows, sources, std::vector<std::string>(sources.size(), "key"));
}

Keys FindKeys(const plan::PlanPtr& rows, std::vector<KeyPart> parts, Workspace& workspace) {
  const HeldRows held = workspace.Hold(rows);
  if (held.count && !parts.empty()) Summarise(held.plan, *held.count, parts, workspace);
  return {.rows = held.plan, .parts = std::move(parts)};
}

Keys WithNullKey(Keys keys) {
  KeyPart& part = keys.parts.at(0);
  part.matches_null = true;
  part.summary.has_null = true;
  const plan::Column key{.id = std::get<plan::ColumnReference>(part.source->node).id, .type = part.source->type};
  const plan::PlanPtr null = plan::MakeValues({{.name = "key", .type = key.type}}, {{Value()}});
  keys.rows = plan::MakeUnionAll({key}, {plan::MakeSelection(keys.rows, {key}), null});
  return keys;
}

std::vector<KeyPart> GroupKeyParts(const plan::Expressions& values) {
  std::vector<KeyPart> parts;
  for (const plan::ExpressionPtr& value : values) {
    if (!plan::HasSubquery(value)) parts.push_back({.target = value, .source = value, .matches_null = true});
  }
  return parts;
}

std::vector<KeyPart> JoinKeyParts(const plan::ExpressionPtr& condition, const plan::Columns& targets,
                                  const plan::Columns& sources) {
  std::vector<KeyPart> parts;
  for (const plan::ExpressionPtr& term : plan::SplitConjunction(condition)) {
    const bool matches_null = plan::IsCallOf(*term, "<=>");
    if ((!matches_null && !plan::IsCallOf(*term, "=")) || plan::HasSubquery(term)) continue;
    for (size_t side = 0; side < 2; ++side) {
      const KeyPart part{
          .target = term->children[side], .source = term->children[1 - side], .matches_null = matches_null};
      if (plan::ColumnsIn(part.target).empty() || plan::ColumnsIn(part.source).empty()) continue;
      if (plan::IsOver(part.target, targets) && plan::IsOver(part.source, sources)) parts.push_back(part);
    }
  }
  return parts;
}

plan::PlanPtr WithKeys(const plan::PlanPtr& rows, const Keys& keys) {
  if (keys.parts.empty()) return rows;
  const plan::PlanPtr wanted = SourcesOf(keys.rows, keys.parts);
  plan::Expressions equalities;
  for (const KeyPart& part : keys.parts) {
    // The comparison that matches NULL is many times slower, so it is used only where a key is NULL.
    const plan::ExpressionPtr source = plan::MakeReference(wanted->columns[equalities.size()]);
    equalities.push_back(plan::MakeCall(FindsNull(part) ? "<=>" : "=", {part.target, source}));
  }
  return plan::MakeJoin(plan::JoinKind::kSemi, rows, wanted, plan::MakeConjunction(std::move(equalities)));
}

plan::PlanPtr ScanForKeys(const plan::PlanPtr& scan, const Keys& keys, Workspace& workspace) {
  const Thresholds& thresholds = workspace.thresholds();
  const int64_t table_rows = workspace.CountInputRows(scan);
  const plan::PlanPtr rows =
      table_rows >= thresholds.indexed_file_rows ? WithWantedKeys(scan, keys, workspace.lookups_recur()) : scan;
  // A long list takes more time to plan than a small table takes to read.
  constexpr int64_t kRowsPerListedKey = 2000;
  const int64_t most_listed = table_rows >= thresholds.skippable_rows
                                  ? thresholds.listed_keys
                                  : std::min(thresholds.listed_keys, thresholds.skippable_rows / kRowsPerListedKey);
  plan::Expressions conditions;
  for (const KeyPart& part : keys.parts) {
    if (!part.summary.has_bounds || part.target->As<plan::ColumnReference>() == nullptr) continue;
    for (plan::Expressions& alternatives : BoundsOf(part, most_listed)) {
      if (FindsNull(part))
        alternatives.push_back(plan::MakeCall("<=>", {part.target, plan::MakeNull(part.target->type)}));
      conditions.push_back(alternatives.size() == 1 ? alternatives[0] : plan::MakeCall("or", std::move(alternatives)));
    }
  }
  return conditions.empty() ? rows : plan::MakeFilter(rows, plan::MakeConjunction(std::move(conditions)));
}

}  // namespace mlv::incremental
