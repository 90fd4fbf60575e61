#pragma once

#include <string_view>
#include <vector>

#include "engine/interpreter/rows.h"

namespace mlv::engine::interpreter {

/// The arguments of a function, for a number of rows.
struct Operands {
  std::vector<Cells> cells;
  std::vector<DataType> types;
  size_t count = 0;
};

/// Computes a scalar function or operator. It declines unless that is a kernel, or one of the few DuckDB templates that
/// are written again here.
Cells ComputeCall(const plan::Call& call, const Operands& operands, const DataType& result, Arena& arena);

Cells RunKernel(std::string_view name, const plan::Settings& settings, const Operands& operands, const DataType& result,
                Arena& arena);

/// Returns, for each row, its value in the operand whose index is `choices[row]`.
Cells Choose(const Operands& operands, const Positions& choices, Arena& arena);

/// Tests whether each value is among the members. As in standard SQL's IN, the result is NULL where that is unknown.
Cells TestMembership(Cells values, size_t count, Cells members, size_t member_count, Arena& arena);

}  // namespace mlv::engine::interpreter
