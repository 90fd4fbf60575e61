#pragma once

#include "engine/interpreter/scalars.h"
#include "plan/plan.h"

namespace mlv::engine::interpreter {

/// A hash join on the equalities of the condition. Its other terms are tested on the pairs that those leave.
Rows JoinRows(plan::JoinKind kind, const Rows& left, const Rows& right, const plan::ExpressionPtr& condition,
              Scalars& scalars);

}  // namespace mlv::engine::interpreter
