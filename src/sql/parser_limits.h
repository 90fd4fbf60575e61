#pragma once

#include <cstddef>

// The parser throws kLimitExceeded beyond these limits. Later passes recurse over its trees, and rely on them.
namespace mlv::sql {

inline constexpr size_t kMaxStatementBytes = size_t{8} << 20U;
/// The greatest depth to which parentheses, calls, subqueries and types may nest.
inline constexpr size_t kMaxNesting = 200;
/// The greatest height of a syntax tree. Each link in a chain of operators, joins or common tables adds one. Lists, and
/// chains of AND, OR or a single set operator, are flat.
inline constexpr size_t kMaxTreeHeight = 500;
inline constexpr size_t kMaxGroupingSets = 4096;

}  // namespace mlv::sql
