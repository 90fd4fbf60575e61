#include "plan/likely_key.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/overloaded.h"
#include "plan/functions/function.h"

namespace mlv::plan {
namespace {

class KeyFinder {
 public:
  explicit KeyFinder(const std::function<KeyPositions(const TablePtr&)>& key_of_table) : key_of_table_(&key_of_table) {}

  KeyPositions Find(const PlanPtr& root) && {
    VisitPlans(root, [&](const PlanPtr& node) { keys_[node.get()] = KeyOf(*node); });
    KeyPositions positions;
    for (const ColumnId part : keys_[root.get()]) {
      const auto found =
          std::ranges::find(root->columns, part, [&](const Column& column) { return Source(column.id); });
      if (found == root->columns.end()) return {};
      positions.push_back(static_cast<size_t>(found - root->columns.begin()));
    }
    std::ranges::sort(positions);
    positions.erase(std::ranges::unique(positions).begin(), positions.end());
    return positions;
  }

 private:
  using Key = std::vector<ColumnId>;

  Key KeyOf(const Plan& plan) {
    Key inherited = plan.inputs.empty() ? Key() : keys_[plan.inputs[0].get()];
    const Overloaded rules{[&](const Scan& scan) {
                             Key key;
                             for (const size_t index : (*key_of_table_)(scan.table))
                               key.push_back(plan.columns[index].id);
                             return key;
                           },
                           [&](const Project& project) {
                             NoteCopies(plan.columns, project.expressions);
                             return inherited;
                           },
                           [&](const Aggregate& aggregate) {
                             NoteCopies(plan.columns, aggregate.keys);
                             const Expressions outputs = MakeReferences(plan.columns);
                             return Sources(std::span(outputs).first(aggregate.keys.size()));
                           },
                           [&](const Window& window) {
                             NoteRowNumbers(std::span(plan.columns).last(window.calls.size()), window.calls);
                             return inherited;
                           },
                           [&](const Filter& filter) {
                             const Key partition = PartitionOfFirstRows(filter.predicate);
                             return partition.empty() ? inherited : partition;
                           },
                           [&](const Join& join) {
                             if (join.kind == JoinKind::kRight) return keys_[plan.inputs[1].get()];
                             return join.kind == JoinKind::kFull ? Key() : inherited;
                           },
                           [](const Generate&) { return Key(); },
                           [](const SetOperation&) { return Key(); },
                           [](const Recursion&) { return Key(); },
                           [&](const auto&) { return inherited; }};
    return std::visit(rules, plan.node);
  }

  /// Follows a column back through plain copies, and returns the id of the original.
  ColumnId Source(ColumnId column) const {
    const auto found = copies_.find(column);
    return found == copies_.end() ? column : found->second;
  }

  /// Returns the original of each value, or an empty key unless all the values are column references.
  Key Sources(std::span<const ExpressionPtr> values) const {
    Key key;
    for (const ExpressionPtr& value : values) {
      const auto* column = value->As<ColumnReference>();
      if (column == nullptr) return {};
      key.push_back(Source(column->id));
    }
    return key;
  }

  void NoteCopies(const Columns& columns, const Expressions& values) {
    for (size_t index = 0; index < values.size(); ++index) {
      if (const auto* column = values[index]->As<ColumnReference>()) copies_[columns[index].id] = Source(column->id);
    }
  }

  void NoteRowNumbers(std::span<const Column> columns, const Expressions& calls) {
    for (size_t index = 0; index < calls.size(); ++index) {
      const std::span children(calls[index]->children);
      const auto* function = children[0]->As<AggregateCall>();
      if (function == nullptr || function->call.function->name != "row_number") continue;
      partitions_[columns[index].id] = Sources(children.subspan(1, calls[index]->As<WindowCall>()->partition_count));
    }
  }

  /// Returns the partition keys of a row number that the predicate equates to a literal, or else an empty key.
  Key PartitionOfFirstRows(const ExpressionPtr& predicate) const {
    for (const ExpressionPtr& term : SplitConjunction(predicate)) {
      if (!IsCallOf(*term, "=") || term->children[1]->As<Literal>() == nullptr) continue;
      const Key number = Sources({term->children.data(), 1});
      if (!number.empty() && partitions_.contains(number[0])) return partitions_.at(number[0]);
    }
    return {};
  }

  const std::function<KeyPositions(const TablePtr&)>* key_of_table_;
  std::map<const Plan*, Key> keys_;
  std::map<ColumnId, ColumnId> copies_;
  /// The partition keys of each row_number() call, by the id of its result column.
  std::map<ColumnId, Key> partitions_;
};

}  // namespace

KeyPositions FindLikelyKey(const PlanPtr& plan, const std::function<KeyPositions(const TablePtr&)>& key_of_table) {
  return KeyFinder(key_of_table).Find(plan);
}

}  // namespace mlv::plan
