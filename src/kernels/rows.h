#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "kernels/kernel.h"

// Adapters that make a kernel from a function that handles one row.
namespace mlv::kernels {

/// The arguments of one row. A typed accessor requires that the argument is not NULL and has the accessor's type.
class Arguments {
 public:
  Arguments(const KernelCall& call, const duck::Batch& batch, size_t row) : call_(call), batch_(batch), row_(row) {}

  const KernelCall& call() const { return call_; }
  size_t size() const { return batch_.columns.size(); }
  const DataType& type(size_t index) const { return call_.arguments[index]; }

  bool IsNull(size_t index) const { return batch_.columns[index].IsNull(row_); }
  bool Boolean(size_t index) const { return batch_.columns[index].data<bool>()[row_]; }
  /// An integer, date, timestamp or interval, in the units of Value::integer().
  int64_t Integer(size_t index) const { return static_cast<int64_t>(Unscaled(index)); }
  /// A DECIMAL, or anything that Integer takes.
  Int128 Unscaled(size_t index) const { return batch_.columns[index].GetWide(row_); }
  double Floating(size_t index) const { return batch_.columns[index].GetFloating(row_); }
  std::string_view Text(size_t index) const { return batch_.columns[index].GetText(row_); }
  /// Returns an argument of any type, which may be NULL. It is slower than the typed accessors.
  Value Get(size_t index) const { return batch_.columns[index].Get(row_); }

 private:
  const KernelCall& call_;
  const duck::Batch& batch_;
  size_t row_;
};

/// Stores a row function's result. A function may return any type below, or an optional of it that is empty for NULL.
inline void Store(duck::Vector& result, size_t row, bool value) { result.data<bool>()[row] = value; }
inline void Store(duck::Vector& result, size_t row, int value) { result.SetWide(row, value); }
inline void Store(duck::Vector& result, size_t row, int64_t value) { result.SetWide(row, value); }
inline void Store(duck::Vector& result, size_t row, Int128 value) { result.SetWide(row, value); }
inline void Store(duck::Vector& result, size_t row, double value) { result.SetFloating(row, value); }
inline void Store(duck::Vector& result, size_t row, std::string_view value) { result.SetText(row, value); }
inline void Store(duck::Vector& result, size_t row, const Value& value) { result.Set(row, value); }
template <typename T>
void Store(duck::Vector& result, size_t row, const std::optional<T>& value) {
  value ? Store(result, row, *value) : result.SetNull(row);
}

enum class NullArguments : uint8_t { kGiveNull, kArePassed };

/// The loop over a batch. It is not a template, so that hundreds of kernels compile quickly.
using RowFunction = void (*)(const Arguments& arguments, duck::Vector& result, size_t row);
KernelBody ForEachRow(const KernelCall& call, NullArguments nulls, RowFunction function);

template <auto Function>
void StoreResultOf(const Arguments& arguments, duck::Vector& result, size_t row) {
  Store(result, row, Function(arguments));
}

/// Makes a kernel that gives NULL where any argument is NULL, and otherwise calls `Function`.
template <auto Function>
KernelBody Strict(const KernelCall& call) {
  return ForEachRow(call, NullArguments::kGiveNull, StoreResultOf<Function>);
}

/// Makes a kernel that calls `Function` for every row, including rows with NULL arguments.
template <auto Function>
KernelBody Lenient(const KernelCall& call) {
  return ForEachRow(call, NullArguments::kArePassed, StoreResultOf<Function>);
}

inline bool MayHaveNulls(const duck::Batch& batch) {
  return std::ranges::any_of(batch.columns, &duck::Vector::may_have_nulls);
}

inline bool HasNull(const duck::Batch& batch, size_t row) {
  return std::ranges::any_of(batch.columns, [row](const duck::Vector& column) { return column.IsNull(row); });
}

/// Constructs a `Function` from the call, unless it needs nothing of it.
template <typename Function>
Function MakeRowObject(const KernelCall& call) {
  if constexpr (std::is_default_constructible_v<Function>) {
    return Function();
  } else {
    return Function(call);
  }
}

/// Makes a strict kernel from a class, for the hottest kernels and those with state. Each batch constructs one
/// `Function`, and calls it with the Arguments of each row in an inlined loop.
template <typename Function>
KernelBody StrictObject(const KernelCall& call) {
  return [call](const duck::Batch& batch, duck::Vector& result) {
    auto function = MakeRowObject<Function>(call);
    const bool may_have_nulls = MayHaveNulls(batch);
    for (size_t row = 0; row < batch.size; ++row) {
      if (may_have_nulls && HasNull(batch, row)) {
        result.SetNull(row);
      } else {
        Store(result, row, function(Arguments(call, batch, row)));
      }
    }
  };
}

}  // namespace mlv::kernels
