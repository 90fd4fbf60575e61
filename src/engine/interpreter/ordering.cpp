#include "engine/interpreter/ordering.h"

#include <algorithm>

#include "engine/interpreter/groups.h"
#include "plan/functions/function.h"

namespace mlv::engine::interpreter {
namespace {

class RowOrder {
 public:
  RowOrder(const Rows& rows, std::span<const plan::ExpressionPtr> keys, std::span<const plan::SortOrder> order,
           Scalars& scalars) {
    for (size_t index = 0; index < keys.size(); ++index) {
      const bool is_digest = plan::IsCallOf(*keys[index], "digest");
      for (const plan::ExpressionPtr& value : is_digest ? keys[index]->children : plan::Expressions{keys[index]}) {
        Require(!value->type.IsNested());
        keys_.push_back({.cells = scalars.Compute(value, rows), .order = order[index], .is_digested = is_digest});
      }
    }
  }

  int Compare(size_t left, size_t right) const {
    for (const Key& key : keys_) {
      const int order = key.Compare(left, right);
      if (order == 0) continue;
      Require(!key.is_digested);
      return order;
    }
    return 0;
  }

 private:
  struct Key {
    Cells cells = nullptr;
    plan::SortOrder order;
    bool is_digested = false;

    int Compare(size_t left, size_t right) const {
      const int nulls = int{cells->IsNull(right)} - int{cells->IsNull(left)};
      if (cells->IsNull(left) || cells->IsNull(right)) return order.nulls_first ? nulls : -nulls;
      return order.descending ? CompareCells(cells, right, cells, left) : CompareCells(cells, left, cells, right);
    }
  };

  std::vector<Key> keys_;
};

Cells NumberRows(const Positions& sorted, const Groups& partitions, Arena& arena) {
  const duck::Vector& numbers = arena.New(TypeId::kInt, sorted.size());
  std::vector<int32_t> counts(partitions.size());
  for (const uint32_t row : sorted) numbers.data<int32_t>()[row] = ++counts[partitions.of_rows()[row]];
  return &numbers;
}

/// For each row, whether any flag is set up to the last row that ties with it.
Cells MarkFromFirstFlag(const Positions& sorted, Cells flags, const RowOrder& order, Arena& arena) {
  Require(std::ranges::none_of(sorted, [&](size_t row) { return flags->IsNull(row); }));
  const auto first = std::ranges::find_if(sorted, [&](size_t row) { return IsTrue(flags, row); });
  const duck::Vector& marks = arena.New(TypeId::kBoolean, sorted.size());
  for (const uint32_t row : sorted) marks.data<bool>()[row] = first != sorted.end() && order.Compare(row, *first) >= 0;
  return &marks;
}

}  // namespace

Positions SortRows(const Rows& rows, std::span<const plan::ExpressionPtr> keys, std::span<const plan::SortOrder> order,
                   Scalars& scalars) {
  const RowOrder rule(rows, keys, order, scalars);
  Positions sorted = FirstPositions(rows.count);
  std::ranges::sort(sorted, [&](size_t left, size_t right) { return rule.Compare(left, right) < 0; });
  return sorted;
}

Cells ComputeWindow(const plan::Expression& call, const Rows& rows, Scalars& scalars) {
  const auto& window = std::get<plan::WindowCall>(call.node);
  const plan::Expression& function = *call.children[0];
  const auto& aggregate = std::get<plan::AggregateCall>(function.node);
  const auto keys = std::span(call.children).subspan(1);
  const Groups partitions(scalars.Compute(keys.first(window.partition_count), rows).cells, rows.count);
  const RowOrder order(rows, keys.subspan(window.partition_count), window.order, scalars);
  const Positions& partition = partitions.of_rows();
  Positions sorted = FirstPositions(rows.count);
  std::ranges::sort(sorted, [&](size_t left, size_t right) {
    return partition[left] != partition[right] ? partition[left] < partition[right] : order.Compare(left, right) < 0;
  });
  if (aggregate.call.function->name == "row_number") return NumberRows(sorted, partitions, scalars.arena());
  // This is how incremental/top_rows.cpp finds the rows before a bound.
  Require(aggregate.call.function->name == "bool_or" && function.children.size() == 1 && !window.frame &&
          window.partition_count == 0);
  return MarkFromFirstFlag(sorted, scalars.Compute(function.children[0], rows), order, scalars.arena());
}

}  // namespace mlv::engine::interpreter
