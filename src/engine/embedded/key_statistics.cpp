#include "engine/embedded/key_statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/append.h"
#include "base/error_code.h"
#include "base/overloaded.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "duck/vector.h"
#include "engine/embedded/sql/expression_writer.h"
#include "engine/embedded/sql/plan_writer.h"
#include "engine/sql_lists.h"
#include "plan/join_graph.h"
#include "plan/transform.h"

namespace mlv::engine {
namespace {

/// The assumed size of side state and of the steps of a recursion, which no log gives.
constexpr double kRowsOfUnknownTable = 100'000;
constexpr double kElementsPerArray = 10;
/// The most tables that are read for one key, which may come from every branch of a large union.
constexpr int kTablesPerKey = 16;

/// Counts hashed keys in a few thousand buckets. The squares of the counts then give the number of pairs of rows that
/// share a key, to within a few percent, and so show a single frequent value as well as few distinct ones. This is the
/// sketch of Alon, Matias and Szegedy for the second frequency moment.
class CollisionSketch {
 public:
  static constexpr int kBuckets = 4096;

  void Add(const duck::Vector& buckets, size_t count) {
    for (size_t row = 0; row < count; ++row) ++counts_[buckets.data<int32_t>()[row]];
  }

  /// How many other rows have a row's key, on average.
  double OtherRowsPerKey(double rows) const {
    constexpr double kNoise = 0.15;
    double squares = 0;
    for (const int64_t count : counts_) squares += std::pow(static_cast<double>(count) - (rows / kBuckets), 2);
    const double others = (squares / rows) - 1;
    return others < kNoise ? 0 : others;
  }

 private:
  std::vector<int64_t> counts_ = std::vector<int64_t>(kBuckets);
};

double RowsOfTable(const plan::Table& table) {
  const std::optional<int64_t> rows = table.EstimateRows();
  return rows ? static_cast<double>(*rows) : kRowsOfUnknownTable;
}

bool IsCheapToRead(const plan::PlanPtr& node) {
  return (plan::IsPlainRead(node) || node->As<plan::Values>() != nullptr) && plan::OuterColumns(node).empty();
}

/// Rewrites the parts of a key over `columns` in terms of the `values` that define them. Drops parts for which that
/// fails.
plan::Expressions PartsBelow(const plan::Expressions& key, const plan::Columns& columns,
                             const plan::Expressions& values) {
  plan::Expressions parts;
  for (const plan::ExpressionPtr& part : key) {
    if (!plan::IsOver(part, columns)) continue;
    if (plan::ExpressionPtr below = plan::KeyBelow(part, columns, values)) parts.push_back(std::move(below));
  }
  return parts;
}

bool HasAllColumns(const plan::Expressions& key, const plan::Columns& columns) {
  return std::ranges::all_of(plan::MakeReferences(columns), [&](const plan::ExpressionPtr& column) {
    return std::ranges::any_of(key, [&](const auto& part) { return plan::AreEquivalent(part, column); });
  });
}

}  // namespace

double KeyStatistics::EstimateRows(const plan::PlanPtr& node) {
  if (const auto known = rows_.find(node); known != rows_.end()) return known->second;
  const double rows = std::max(CountRows(*node), 1.0);
  return rows_[node] = rows;
}

double KeyStatistics::CountRows(const plan::Plan& node) {
  double sum = 0;
  double most = 0;
  for (const plan::PlanPtr& input : node.inputs) {
    sum += EstimateRows(input);
    most = std::max(most, EstimateRows(input));
  }
  const Overloaded rules{
      [](const plan::Scan& scan) { return RowsOfTable(*scan.table); },
      [](const plan::Values& values) { return static_cast<double>(values.rows.size()); },
      [](const plan::Range& range) {
        return (static_cast<double>(range.end) - static_cast<double>(range.start)) / static_cast<double>(range.step);
      },
      [&](const plan::Join& join) {
        const bool filters = join.kind == plan::JoinKind::kSemi || join.kind == plan::JoinKind::kAnti;
        return filters ? EstimateRows(node.inputs[0]) : most;
      },
      [&](const plan::Aggregate& aggregate) { return aggregate.keys.empty() ? 1 : sum; },
      [&](const plan::Limit& limit) { return limit.count ? std::min(sum, static_cast<double>(*limit.count)) : sum; },
      [&](const plan::Generate&) { return sum * kElementsPerArray; },
      [](const plan::RecursionStep&) { return kRowsOfUnknownTable; },
      [&](const auto&) { return sum; }};
  return std::visit(rules, node.node);
}

KeyProfile KeyStatistics::Profile(const plan::PlanPtr& node, const std::vector<plan::Expressions>& keys) {
  KeyProfile profile{.rows = EstimateRows(node), .match_chances = std::vector<double>(keys.size(), 1)};
  if (IsCheapToRead(node)) return Measure(node, keys).value_or(profile);
  for (size_t index = 0; index < keys.size(); ++index) {
    tables_left_ = kTablesPerKey;
    profile.match_chances[index] = TraceKey(node, keys[index]);
  }
  return profile;
}

double KeyStatistics::TraceKey(const plan::PlanPtr& node, const plan::Expressions& key) {
  if (key.empty() || tables_left_ <= 0) return 1;
  if (!IsCheapToRead(node)) return std::max(TraceKeyToInputs(*node, key), 1 / EstimateRows(node));
  --tables_left_;
  const std::optional<KeyProfile> measured = Measure(node, {key});
  return measured ? measured->match_chances[0] : 1;
}

double KeyStatistics::TraceKeyToInputs(const plan::Plan& node, const plan::Expressions& key) {
  if (const auto* project = node.As<plan::Project>())
    return TraceKey(node.inputs[0], PartsBelow(key, node.columns, project->expressions));
  if (const auto* aggregate = node.As<plan::Aggregate>()) {
    const plan::Columns groups(node.columns.begin(), node.columns.begin() + std::ssize(aggregate->keys));
    return HasAllColumns(key, groups) ? 0 : TraceKey(node.inputs[0], PartsBelow(key, groups, aggregate->keys));
  }
  if (node.As<plan::Distinct>() != nullptr && HasAllColumns(key, node.columns)) return 0;
  // A union's key is as unselective as in its worst branch. A join's key is as selective as its parts from one input.
  const bool is_union = node.As<plan::SetOperation>() != nullptr;
  double chance = is_union ? 0 : 1;
  for (const plan::PlanPtr& input : node.inputs) {
    const plan::Columns& columns = is_union ? node.columns : input->columns;
    const double own = TraceKey(input, PartsBelow(key, columns, plan::MakeReferences(input->columns)));
    chance = is_union ? std::max(chance, own) : std::min(chance, own);
    if (is_union && chance == 1) break;
  }
  return chance;
}

std::optional<KeyProfile> KeyStatistics::Measure(const plan::PlanPtr& node,
                                                 const std::vector<plan::Expressions>& keys) {
  plan::Expressions parts;
  for (const plan::Expressions& key : keys) Append(parts, key);
  plan::PlanPtr values = plan::MakeProject(node, parts, std::vector<std::string>(parts.size(), "key"));
  if (sample_rows_) values = plan::MakeLimit(values, sample_rows_);
  Texts buckets;
  auto column = values->columns.begin();
  for (const plan::Expressions& key : keys) {
    Texts names;
    while (names.size() < key.size()) names.push_back(ColumnName((column++)->id));
    buckets.push_back(fmt::format("CAST(hash({}) & {} AS INTEGER)", CommaList(names), CollisionSketch::kBuckets - 1));
  }

  KeyProfile profile;
  std::vector<CollisionSketch> sketches(keys.size());
  try {
    const std::string rows = WriteQuery({.plan = values, .clock_micros = clock_micros_}, database_);
    duck::Connection(database_).Stream(fmt::format("SELECT {} FROM ({})", CommaList(buckets), rows),
                                       [&](const duck::Batch& batch) {
                                         profile.rows += static_cast<double>(batch.size);
                                         for (size_t key = 0; key < sketches.size(); ++key)
                                           sketches[key].Add(batch.columns[key], batch.size);
                                       });
  } catch (const Error& error) {
    // The query itself may never compute this key for the row that fails. If it does, it reports the error.
    if (error.code() == ErrorCode::kCancelled) throw;
    return std::nullopt;
  }
  profile.rows = std::max(profile.rows, 1.0);
  // A unique key is as rare after a filter as before it, since the other side of the join still has all its values.
  const double unfiltered = std::max(EstimateRows(node), profile.rows);
  for (const CollisionSketch& sketch : sketches) {
    profile.match_chances.push_back((1 / unfiltered) + (sketch.OtherRowsPerKey(profile.rows) / profile.rows));
  }
  return profile;
}

}  // namespace mlv::engine
