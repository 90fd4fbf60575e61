#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/data_type.h"
#include "base/decimal.h"
#include "formats/values/date_reader.h"

namespace mlv::formats {

/// How one file writes the values of one column.
struct Spelling {
  char decimal_mark = '.';
  DateOrder date_order = DateOrder::kDayFirst;
  bool allows_groups = true;
  /// Whether the user chose the type, so that 007 may be a number, `yes` a boolean, and nanoseconds may be cut.
  bool is_declared = false;
  /// Whether each number must be checked for digits that the column's FLOAT or DOUBLE would lose.
  bool checks_digits = false;
};

struct Scalar {
  enum class Kind : uint8_t { kInvalid, kNull, kWide, kFloating };

  Kind kind = Kind::kInvalid;
  /// The value in the form that duck::Vector::SetWide takes.
  Int128 wide = 0;
  double floating = 0;
};

inline bool IsTextType(const DataType& type) { return type.Is(TypeId::kString) || type.Is(TypeId::kBinary); }

/// Parses a value of a type that is not text. The result is NULL for blanks, and invalid unless the type holds the
/// value with nothing lost.
Scalar ReadScalar(std::string_view text, const DataType& type, const Spelling& spelling, const DateReader& dates);

/// Parses `true` or `false`, in any letter case.
std::optional<bool> ScanBoolean(std::string_view text);

inline std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

}  // namespace mlv::formats
