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

/// For each row, the value that it has in the operand whose index `choices` give for it.
Cells Choose(const Operands& operands, const Positions& choices, Arena& arena);

/// SQL's IN, which is NULL where that is unknown.
Cells TestMembership(Cells values, size_t count, Cells members, size_t member_count, Arena& arena);

}  // namespace mlv::engine::interpreter
