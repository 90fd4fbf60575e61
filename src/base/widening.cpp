#include "base/widening.h"

#include <algorithm>

namespace mlv {
namespace {

std::optional<DataType> WiderNumber(const DataType& first, const DataType& second) {
  const bool same_family = (first.IsIntegral() && second.IsIntegral()) || (first.IsFloating() && second.IsFloating());
  if (same_family) return DataType(std::max(first.id(), second.id()));
  if (first.IsFloating() || second.IsFloating()) {
    const bool is_exact = std::min(first.id(), second.id()) <= TypeId::kInt;
    return is_exact ? std::optional<DataType>(TypeId::kDouble) : std::nullopt;
  }
  const int scale = std::max(first.scale(), second.scale());
  const int precision = std::max(WholeDigitsOf(first), WholeDigitsOf(second)) + scale;
  return precision <= DataType::kMaxPrecision ? std::optional(DataType::Decimal(precision, scale)) : std::nullopt;
}

std::optional<DataType> WiderNested(const DataType& first, const DataType& second) {
  Schema fields = first.fields();
  for (const Field& field : second.fields()) {
    const std::optional<size_t> index = FindField(fields, field.name);
    if (!index) {
      fields.push_back(field);
      continue;
    }
    const std::optional<DataType> type = WiderType(fields[*index].type, field.type);
    if (!type) return std::nullopt;
    fields[*index].type = *type;
  }
  return first.WithFields(std::move(fields));
}

}  // namespace

std::optional<DataType> WiderType(const DataType& first, const DataType& second) {
  if (first == second || second.Is(TypeId::kNull)) return first;
  if (first.Is(TypeId::kNull)) return second;
  if (first.IsNumeric() && second.IsNumeric()) return WiderNumber(first, second);
  if (first.IsNested() && first.id() == second.id()) return WiderNested(first, second);
  if (first.IsTimestamp() && second.Is(TypeId::kDate)) return first;
  if (first.Is(TypeId::kDate) && second.IsTimestamp()) return second;
  return std::nullopt;
}

int WholeDigitsOf(const DataType& type) {
  if (type.Is(TypeId::kByte)) return 3;
  if (type.Is(TypeId::kShort)) return 5;
  if (type.Is(TypeId::kInt)) return 10;
  return type.Is(TypeId::kLong) ? 19 : type.precision() - type.scale();
}

}  // namespace mlv
