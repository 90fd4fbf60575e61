#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/value.h"
#include "delta/actions.h"

namespace mlv::delta {

enum class Comparison : uint8_t {
  kEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kIn,
  kOutside,
  kIsNull,
  kIsNotNull
};

/// `column <comparison> values`, with SQL's meaning: a comparison with NULL holds for no row.
struct Condition {
  /// A position in the table's schema. A condition on a column beyond it is ignored.
  size_t column = 0;
  Comparison comparison = Comparison::kEqual;
  /// The operands, of exactly the column's type: any number for kIn, none for the NULL tests, two for kOutside, and
  /// otherwise one. kOutside means `column <= values[0] OR column >= values[1]`.
  std::vector<Value> values;
};

/// The positions of the files that may hold a row meeting every condition, judged by partition values and statistics.
std::vector<size_t> SelectFiles(const Metadata& metadata, std::span<const AddFile> files,
                                std::span<const Condition> conditions);

}  // namespace mlv::delta
