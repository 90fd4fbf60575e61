#pragma once

// The relational operators that the syntax tree and the plan have in common.
namespace mlv::ast {

/// A comma and CROSS JOIN are both parsed as kInner.
enum class JoinKind { kInner, kLeft, kRight, kFull, kSemi, kAnti };

enum class SetOperator { kUnion, kIntersect, kExcept };

}  // namespace mlv::ast
