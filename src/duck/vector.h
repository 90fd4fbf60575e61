#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "base/value.h"

namespace mlv::duck {

/// In a list of row numbers, this stands for a row whose values are all NULL.
inline constexpr uint32_t kNoRow = UINT32_MAX;

/// A view of one column of values in DuckDB's memory, valid while the call that received it lasts.
class Vector {
 public:
  /// `handle` is a flat duckdb_vector.
  explicit Vector(void* handle);

  bool IsNull(size_t row) const { return validity_ != nullptr && ((validity_[row / 64] >> (row % 64)) & 1U) == 0; }
  /// False only when no row is NULL.
  bool may_have_nulls() const { return validity_ != nullptr; }

  /// The values of a fixed-width type: bool, int8_t to int64_t, float or double. A date or year-month interval is
  /// int32_t; a timestamp or day-time interval is int64_t.
  template <typename T>
  T* data() const {
    return static_cast<T*>(data_);
  }

  /// Returns the bytes of a STRING or BINARY.
  std::string_view GetText(size_t row) const {
    const StoredText& text = data<StoredText>()[row];
    if (text.length <= sizeof text.bytes) return {&text.bytes[0], text.length};
    const char* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), &text.bytes[4], sizeof pointer);
    return {pointer, text.length};
  }

  /// Reads any type that is stored as an integer. A DECIMAL gives its unscaled value.
  Int128 GetWide(size_t row) const {
    if (width_ == 8) return data<int64_t>()[row];
    if (width_ == 4) return data<int32_t>()[row];
    if (width_ == 2) return data<int16_t>()[row];
    if (width_ == 1) return data<int8_t>()[row];
    Int128 number = 0;
    std::memcpy(&number, data<char>() + (row * sizeof number), sizeof number);
    return number;
  }

  void SetWide(size_t row, Int128 number) const {
    if (width_ == 8) {
      data<int64_t>()[row] = static_cast<int64_t>(number);
    } else if (width_ == 4) {
      data<int32_t>()[row] = static_cast<int32_t>(number);
    } else if (width_ == 2) {
      data<int16_t>()[row] = static_cast<int16_t>(number);
    } else if (width_ == 1) {
      data<int8_t>()[row] = static_cast<int8_t>(number);
    } else {
      std::memcpy(data<char>() + (row * sizeof number), &number, sizeof number);
    }
  }

  /// Reads a FLOAT or DOUBLE.
  double GetFloating(size_t row) const { return layout_ == Layout::kFloat ? data<float>()[row] : data<double>()[row]; }
  void SetFloating(size_t row, double number) const {
    if (layout_ == Layout::kFloat) {
      data<float>()[row] = static_cast<float>(number);
    } else {
      data<double>()[row] = number;
    }
  }

  void SetNull(size_t row);
  /// Text for a STRING must be valid UTF-8.
  void SetText(size_t row, std::string_view text);

  /// Reads a value of any type. Slower than the typed accessors.
  Value Get(size_t row) const;
  void Set(size_t row, const Value& value);

  /// Gathers the given rows of `from`, which has the same type, into this vector, starting at row `offset`. Strings are
  /// shared and not copied, so `from` must outlive this vector.
  void Share(const Vector& from, std::span<const uint32_t> rows, size_t offset);

  /// Whether this vector has the DuckDB type in which values of `type` are held.
  bool IsStoredAs(const DataType& type) const;
  bool is_text() const { return layout_ == Layout::kText; }
  bool is_floating() const { return layout_ == Layout::kFloat || layout_ == Layout::kDouble; }
  bool has_fixed_width() const { return layout_ < Layout::kText; }
  /// The bytes that a text or a nested value takes beside its slot in the vector.
  size_t CountOutOfLineBytes(size_t row) const {
    if (has_fixed_width() || IsNull(row)) return 0;
    return is_text() ? data<StoredText>()[row].length : CountNestedBytes(row);
  }
  void* handle() const { return handle_; }

  /// The fields of a struct; for an array or map, the one vector of all its elements or entries.
  const std::vector<Vector>& children() const { return children_; }

 private:
  // DuckDB keeps short text in place, and for long text a four-byte prefix and a pointer.
  struct StoredText {
    uint32_t length;
    char bytes[12];  // NOLINT(modernize-avoid-c-arrays): DuckDB's layout
  };
  enum class Layout : uint8_t { kBoolean, kInteger, kDecimal, kFloat, kDouble, kText, kList, kStruct };

  void Reload();
  size_t CountNestedBytes(size_t row) const;
  void CopyNested(const Vector& from, std::span<const uint32_t> rows, size_t offset);
  void SetList(size_t row, const Value::Items& items);

  void* handle_;
  void* data_ = nullptr;
  uint64_t* validity_ = nullptr;
  Layout layout_ = Layout::kInteger;
  uint8_t width_ = 0;
  std::vector<Vector> children_;
};

/// Up to a few thousand rows, by column.
struct Batch {
  size_t size = 0;
  std::vector<Vector> columns;

  Row GetRow(size_t row) const;
};

}  // namespace mlv::duck
