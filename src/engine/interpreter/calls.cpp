#include "engine/interpreter/calls.h"

#include <algorithm>
#include <functional>
#include <map>

#include "base/calendar.h"
#include "base/scanning.h"
#include "engine/interpreter/groups.h"
#include "kernels/registry.h"
#include "kernels/rows.h"
#include "plan/functions/function.h"

namespace mlv::engine::interpreter {
namespace {

/// Makes a column of `function(row)` for each row. The function may return anything that kernels::Store takes.
template <typename Function>
Cells ComputeEachRow(const DataType& type, size_t count, Arena& arena, Function function) {
  duck::Vector& result = arena.New(type, count);
  for (size_t row = 0; row < count; ++row) kernels::Store(result, row, function(row));
  return &result;
}

/// Calls ComputeEachRow for a function of one or two operands, whose result is NULL where either operand is.
template <typename Function>
Cells ComputeStrictly(const Operands& operands, const DataType& type, Arena& arena, Function function) {
  const Cells first = operands.cells.front();
  const Cells last = operands.cells.back();
  return ComputeEachRow(type, operands.count, arena, [&](size_t row) {
    return first->IsNull(row) || last->IsNull(row) ? std::nullopt : std::optional(function(first, last, row));
  });
}

template <typename Comparison>
Cells ComputeComparison(const Operands& operands, const DataType& result, Arena& arena) {
  Require(!operands.types[0].IsNested());
  return ComputeStrictly(operands, result, arena, [](Cells left, Cells right, size_t row) {
    return Comparison()(CompareCells(left, row, right, row), 0);
  });
}

Cells ComputeNullSafeEquality(const Operands& operands, const DataType& result, Arena& arena) {
  Require(!operands.types[0].IsNested());
  const Cells left = operands.cells[0];
  const Cells right = operands.cells[1];
  return ComputeEachRow(result, operands.count, arena, [&](size_t row) {
    if (left->IsNull(row) || right->IsNull(row)) return left->IsNull(row) == right->IsNull(row);
    return CompareCells(left, row, right, row) == 0;
  });
}

/// AND is decided by an operand that is FALSE, and OR by one that is TRUE.
template <bool Decisive>
Cells ComputeLogic(const Operands& operands, const DataType& result, Arena& arena) {
  return ComputeEachRow(result, operands.count, arena, [&](size_t row) {
    std::optional<bool> outcome = !Decisive;
    for (const Cells operand : operands.cells) {
      if (operand->IsNull(row)) {
        outcome.reset();
      } else if (operand->data<bool>()[row] == Decisive) {
        return std::optional(Decisive);
      }
    }
    return outcome;
  });
}

Cells ComputeNot(const Operands& operands, const DataType& result, Arena& arena) {
  return ComputeStrictly(operands, result, arena, [](Cells value, Cells, size_t row) { return !IsTrue(value, row); });
}

template <bool IsNull>
Cells ComputeNullTest(const Operands& operands, const DataType& result, Arena& arena) {
  return ComputeEachRow(result, operands.count, arena,
                        [&](size_t row) { return operands.cells[0]->IsNull(row) == IsNull; });
}

Cells ComputeCoalesce(const Operands& operands, const DataType& /*result*/, Arena& arena) {
  Positions choices(operands.count);
  for (size_t row = 0; row < operands.count; ++row) {
    while (choices[row] + 1 < operands.cells.size() && operands.cells[choices[row]]->IsNull(row)) ++choices[row];
  }
  return Choose(operands, choices, arena);
}

/// The product of two FLOATs, or their sum, is the same when it is computed as a DOUBLE and then rounded.
template <typename Operation>
Cells ComputeFloatingArithmetic(const Operands& operands, const DataType& result, Arena& arena) {
  Require(result.IsFloating() && operands.types[0] == result && operands.types[1] == result);
  return ComputeStrictly(operands, result, arena, [](Cells left, Cells right, size_t row) {
    return Operation()(left->GetFloating(row), right->GetFloating(row));
  });
}

Cells ComputeNegative(const Operands& operands, const DataType& result, Arena& arena) {
  if (result.IsFloating())
    return ComputeStrictly(operands, result, arena,
                           [](Cells value, Cells, size_t row) { return -value->GetFloating(row); });
  Require(result.Is(TypeId::kDecimal));
  return ComputeStrictly(operands, result, arena, [](Cells value, Cells, size_t row) { return -value->GetWide(row); });
}

template <int CivilDate::* Part>
Cells ComputePartOfDate(const Operands& operands, const DataType& result, Arena& arena) {
  Require(operands.types[0].Is(TypeId::kDate));
  return ComputeStrictly(operands, result, arena,
                         [](Cells date, Cells, size_t row) { return ToCivilDate(date->data<int32_t>()[row]).*Part; });
}

Cells ComputeConcatenation(const Operands& operands, const DataType& result, Arena& arena) {
  Require(!result.IsNested());
  std::string text;
  return ComputeEachRow(result, operands.count, arena, [&](size_t row) -> std::optional<std::string_view> {
    text.clear();
    for (const Cells part : operands.cells) {
      if (part->IsNull(row)) return std::nullopt;
      text += part->GetText(row);
    }
    return text;
  });
}

/// The pattern is a constant. The kernel would take a backslash in it for an escape.
Cells ComputePlainLike(const Operands& operands, const DataType& result, Arena& arena) {
  Require(operands.count == 0 || operands.cells[1]->GetText(0).find('\\') == std::string_view::npos);
  return RunKernel("like", {}, operands, result, arena);
}

using Computation = Cells (*)(const Operands&, const DataType& result, Arena&);

/// Finds the C++ version of a DuckDB template. The key is the template's text, so a changed template falls back to
/// DuckDB.
Computation FindComputation(std::string_view duckdb_template) {
  static const std::map<std::string_view, Computation> kComputations{
      {"{*|AND}", ComputeLogic<false>},
      {"{*|OR}", ComputeLogic<true>},
      {"NOT {0}", ComputeNot},
      {"{key0} = {key1}", ComputeComparison<std::equal_to<>>},
      {"{key0} < {key1}", ComputeComparison<std::less<>>},
      {"{key0} <= {key1}", ComputeComparison<std::less_equal<>>},
      {"{key0} > {key1}", ComputeComparison<std::greater<>>},
      {"{key0} >= {key1}", ComputeComparison<std::greater_equal<>>},
      {"{key0} IS NOT DISTINCT FROM {key1}", ComputeNullSafeEquality},
      {"{0} IS NULL", ComputeNullTest<true>},
      {"{0} IS NOT NULL", ComputeNullTest<false>},
      {"coalesce({*})", ComputeCoalesce},
      {"{0} + {1}", ComputeFloatingArithmetic<std::plus<>>},
      {"{0} - {1}", ComputeFloatingArithmetic<std::minus<>>},
      {"{0} * {1}", ComputeFloatingArithmetic<std::multiplies<>>},
      {"-{0}", ComputeNegative},
      {"year({0})", ComputePartOfDate<&CivilDate::year>},
      {"month({0})", ComputePartOfDate<&CivilDate::month>},
      {"day({0})", ComputePartOfDate<&CivilDate::day>},
      {"{*|||}", ComputeConcatenation},
      {"{0} LIKE {1}", ComputePlainLike},
  };
  const auto found = kComputations.find(duckdb_template);
  Require(found != kComputations.end());
  return found->second;
}

}  // namespace

Cells ComputeCall(const plan::Call& call, const Operands& operands, const DataType& result, Arena& arena) {
  Require(call.function->volatility != plan::Volatility::kRandom);
  std::string_view text = call.settings.ansi && !call.form->ansi.empty() ? call.form->ansi : call.form->duckdb;
  if (ConsumePrefix(text, "@")) return RunKernel(text, call.settings, operands, result, arena);
  return FindComputation(text)(operands, result, arena);
}

Cells RunKernel(std::string_view name, const plan::Settings& settings, const Operands& operands, const DataType& result,
                Arena& arena) {
  duck::Batch arguments{.size = operands.count};
  for (const Cells operand : operands.cells) arguments.columns.push_back(*operand);
  duck::Vector& values = arena.New(result, operands.count);
  if (operands.count > 0) kernels::MakeKernelBody(name, operands.types, result, settings)(arguments, values);
  return &values;
}

Cells Choose(const Operands& operands, const Positions& choices, Arena& arena) {
  // The chosen values of each operand are gathered, put one after another, and then brought back into the rows' order.
  std::vector<Positions> chosen(operands.cells.size());
  for (uint32_t row = 0; row < operands.count; ++row) chosen[choices[row]].push_back(row);
  std::vector<Arena::Piece> pieces;
  Positions places(operands.count);
  uint32_t place = 0;
  for (const Positions& rows : chosen) {
    pieces.push_back({arena.Gather(operands.cells[pieces.size()], rows), rows.size()});
    for (const uint32_t row : rows) places[row] = place++;
  }
  return arena.Gather(arena.Concatenate(operands.types[0], pieces), places);
}

Cells TestMembership(Cells values, size_t count, Cells members, size_t member_count, Arena& arena) {
  const Groups groups({members}, member_count);
  const bool has_null = std::ranges::any_of(groups.first_rows(), [&](size_t row) { return members->IsNull(row); });
  const Positions found = groups.Find({values}, count);
  return ComputeEachRow(TypeId::kBoolean, count, arena, [&](size_t row) -> std::optional<bool> {
    if (member_count == 0) return false;
    if (values->IsNull(row) || (has_null && found[row] == duck::kNoRow)) return std::nullopt;
    return found[row] != duck::kNoRow;
  });
}

}  // namespace mlv::engine::interpreter
