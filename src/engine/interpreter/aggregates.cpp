#include "engine/interpreter/aggregates.h"

#include <algorithm>

#include "engine/interpreter/groups.h"
#include "plan/functions/function.h"

namespace mlv::engine::interpreter {
namespace {

class Aggregator {
 public:
  Aggregator(const plan::Expression& call, const Rows& rows, const Grouping& groups, Scalars& scalars)
      : call_(std::get<plan::AggregateCall>(call.node)),
        result_(call.type),
        groups_(groups),
        arena_(scalars.arena()),
        arguments_(scalars.Compute(std::span(call.children).first(call_.argument_count), rows)),
        rows_(call_.has_filter ? scalars.Select(call.children.back(), rows) : FirstPositions(rows.count)) {
    Require(call_.order.empty() && !call_.ignore_nulls && call_.argument_count <= 1);
  }

  Cells Compute() {
    const std::string_view name = call_.call.function->name;
    if (name == "first" || name == "one_of") return Pick([](size_t, size_t) { return false; });
    if (!arguments_.cells.empty()) std::erase_if(rows_, [&](size_t row) { return values()->IsNull(row); });
    if (call_.distinct) DropRepeats();
    if (name == "count") return Count();
    if (name == "sum" || name == "wide_sum") return Sum(values(), type(), result_);
    if (name == "avg") return MeanOfDecimals();
    if (name == "min" || name == "repeatable_min") return Extreme(-1);
    if (name == "max" || name == "repeatable_max" || name == "bool_or") return Extreme(1);
    if (name == "repeatable_sum") return SumOfDoubles();
    Require(name == "without_parts");
    HighParts();
    return arena_.Constant(Value(), result_, groups_.count);
  }

 private:
  Cells values() const { return arguments_.cells[0]; }
  const DataType& type() const { return arguments_.types[0]; }

  void DropRepeats() {
    const duck::Vector& groups = arena_.New(TypeId::kLong, rows_.size());
    for (size_t index = 0; index < rows_.size(); ++index) groups.SetWide(index, groups_.of_rows[rows_[index]]);
    Positions firsts = Groups({&groups, arena_.Gather(values(), rows_)}, rows_.size()).first_rows();
    for (uint32_t& row : firsts) row = rows_[row];
    rows_ = std::move(firsts);
  }

  /// Returns the value of each group's best row. `is_better` compares a row with the best one so far.
  template <typename IsBetter>
  Cells Pick(IsBetter is_better) const {
    Positions best(groups_.count, duck::kNoRow);
    for (const uint32_t row : rows_) {
      uint32_t& known = best[groups_.of_rows[row]];
      if (known == duck::kNoRow || is_better(row, known)) known = row;
    }
    return arena_.Gather(values(), best);
  }

  /// Returns each group's maximum for a `direction` of 1, or its minimum for -1. Like the templates, it prefers -0.0 to
  /// 0.0.
  Cells Extreme(int direction) const {
    Require(!type().IsNested());
    return Pick([&](size_t row, size_t known) {
      const int order = CompareCells(values(), row, values(), known);
      if (order != 0) return (order > 0) == (direction > 0);
      return values()->is_floating() && std::signbit(values()->GetFloating(row));
    });
  }

  Cells Count() const {
    const duck::Vector& counts = arena_.New(TypeId::kLong, groups_.count);
    std::fill_n(counts.data<int64_t>(), groups_.count, 0);
    for (const uint32_t row : rows_) ++counts.data<int64_t>()[groups_.of_rows[row]];
    return &counts;
  }

  Cells Sum(Cells numbers, const DataType& type, const DataType& result) const {
    Require((type.IsIntegral() || type.Is(TypeId::kDecimal)) && type.scale() == result.scale());
    std::vector<Int128> sums(groups_.count);
    std::vector<bool> has_rows(groups_.count);
    for (const uint32_t row : rows_) {
      const uint32_t group = groups_.of_rows[row];
      Require(!__builtin_add_overflow(sums[group], numbers->GetWide(row), &sums[group]));
      has_rows[group] = true;
    }
    const Int128 limit = result.Is(TypeId::kLong) ? Int128{INT64_MAX} : PowerOfTen(result.precision());
    duck::Vector& cells = arena_.New(result, groups_.count);
    for (size_t group = 0; group < groups_.count; ++group) {
      Require(sums[group] < limit && sums[group] > -limit);
      cells.SetWide(group, sums[group]);
      if (!has_rows[group]) cells.SetNull(group);
    }
    return &cells;
  }

  Cells MeanOfDecimals() const {
    Require(type().Is(TypeId::kDecimal));
    const DataType wide = DataType::Decimal(DataType::kMaxPrecision, type().scale());
    const Operands parts{{Sum(values(), type(), wide), Count()}, {wide, TypeId::kLong}, groups_.count};
    return RunKernel("average", call_.call.settings, parts, result_, arena_);
  }

  /// Declines if a double is too large or too small to have parts. See kernels/repeatable_sum.cpp.
  Cells HighParts() const {
    const Cells parts = RunKernel("high_part", {}, arguments_, TypeId::kLong, arena_);
    Require(std::ranges::none_of(rows_, [&](size_t row) { return parts->IsNull(row); }));
    return parts;
  }

  Cells SumOfDoubles() const {
    const DataType wide = DataType::Decimal(DataType::kMaxPrecision, 0);
    const DataType others = DataType::Array(TypeId::kDouble);
    const Cells low_parts = RunKernel("low_part", {}, arguments_, TypeId::kLong, arena_);
    const Operands parts{{Sum(HighParts(), TypeId::kLong, wide), Sum(low_parts, TypeId::kLong, wide),
                          arena_.Constant(Value(), others, groups_.count)},
                         {wide, wide, others},
                         groups_.count};
    return RunKernel("join_parts", {}, parts, result_, arena_);
  }

  const plan::AggregateCall& call_;
  const DataType& result_;
  const Grouping& groups_;
  Arena& arena_;
  Operands arguments_;
  /// The rows that take part in the aggregate, after FILTER, NULLs and DISTINCT.
  Positions rows_;
};

}  // namespace

Cells ComputeAggregate(const plan::Expression& call, const Rows& rows, const Grouping& groups, Scalars& scalars) {
  Require(call.As<plan::AggregateCall>() != nullptr);
  return Aggregator(call, rows, groups, scalars).Compute();
}

Cells WithOneZero(Cells key, const DataType& type, size_t count, Arena& arena) {
  if (!type.IsFloating()) return key;
  duck::Vector& result = arena.New(type, count);
  for (size_t row = 0; row < count; ++row)
    key->IsNull(row) ? result.SetNull(row) : result.SetFloating(row, key->GetFloating(row) + 0.0);
  return &result;
}

}  // namespace mlv::engine::interpreter
