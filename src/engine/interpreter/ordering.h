#pragma once

#include "engine/interpreter/scalars.h"

namespace mlv::engine::interpreter {

/// Returns the positions of the rows in sorted order. Only DuckDB can compute the digest that settles a tie (see
/// plan/repeatable.h), so this declines if one is needed.
Positions SortRows(const Rows& rows, std::span<const plan::ExpressionPtr> keys, std::span<const plan::SortOrder> order,
                   Scalars& scalars);

/// Computes a window call. Declines for all functions but row_number, and bool_or with the default frame.
Cells ComputeWindow(const plan::Expression& call, const Rows& rows, Scalars& scalars);

}  // namespace mlv::engine::interpreter
