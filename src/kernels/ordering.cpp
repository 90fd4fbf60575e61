// DuckDB puts NULL last inside arrays and structs, and Spark first. So nested values are compared and sorted by a key:
// bytes whose order is Spark's order of the values.
#include <bit>
#include <cmath>

#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

constexpr char kEndMark = 0;
constexpr char kNullMark = 1;
constexpr char kValueMark = 2;

DataType TypeOfItem(const DataType& nested, size_t index) {
  if (nested.Is(TypeId::kMap)) return DataType::Struct(nested.fields());
  return nested.fields()[nested.Is(TypeId::kStruct) ? index : 0].type;
}

void AppendBigEndian(std::string& key, UInt128 bits, int bytes) {
  for (int byte = bytes - 1; byte >= 0; --byte) key += static_cast<char>(bits >> (8 * byte));
}

void AppendFloatingKey(std::string& key, double number) {
  constexpr uint64_t kSign = uint64_t{1} << 63U;
  const auto bits = std::bit_cast<uint64_t>(std::isnan(number) ? std::fabs(std::nan("")) : number + 0.0);
  AppendBigEndian(key, (bits & kSign) != 0 ? ~bits : bits | kSign, 8);
}

void AppendTextKey(std::string& key, std::string_view text) {
  for (const char byte : text) {
    key += byte;
    if (byte == kEndMark) key += kValueMark;
  }
  key.append(2, kEndMark);
}

void AppendOrderKey(std::string& key, const Value& value, const DataType& type) {
  key += value.is_null() ? kNullMark : kValueMark;
  if (value.is_null()) return;
  if (type.IsNested()) {
    const Value::Items& items = value.items();
    for (size_t index = 0; index < items.size(); ++index) {
      AppendOrderKey(key, items[index], TypeOfItem(type, index));
    }
    key += kEndMark;
  } else if (type.IsFloating()) {
    AppendFloatingKey(key, value.floating());
  } else if (type.HoldsBytes()) {
    AppendTextKey(key, value.text());
  } else if (type.Is(TypeId::kDecimal)) {
    AppendBigEndian(key, static_cast<UInt128>(value.unscaled()) ^ (UInt128{1} << 127U), 16);
  } else if (type.Is(TypeId::kBoolean)) {
    key += value.boolean() ? kValueMark : kNullMark;
  } else {
    AppendBigEndian(key, static_cast<uint64_t>(value.integer()) ^ (uint64_t{1} << 63U), 8);
  }
}

void AppendExactKey(std::string& key, const Value& value, const DataType& type) {
  if (value.is_null() || !(type.IsNested() || type.IsFloating())) {
    AppendOrderKey(key, value, type);
  } else if (type.IsFloating()) {
    key += std::signbit(value.floating()) && value.floating() == 0 ? '-' : '+';
    AppendFloatingKey(key, value.floating());
  } else {
    key += kValueMark;
    for (size_t index = 0; index < value.items().size(); ++index) {
      AppendExactKey(key, value.items()[index], TypeOfItem(type, index));
    }
    key += kEndMark;
  }
}

/// Bytes that are equal only for identical values: -0.0 differs from 0.0, and a map's order counts.
std::string ExactKeyOf(const Arguments& arguments) {
  std::string key;
  AppendExactKey(key, arguments.Get(0), arguments.type(0));
  return key;
}

bool HoldsNegativeZero(const Value& value, const DataType& type) {
  if (value.is_null()) return false;
  if (!type.IsNested()) return type.IsFloating() && value.floating() == 0 && std::signbit(value.floating());
  for (size_t index = 0; index < value.items().size(); ++index) {
    if (HoldsNegativeZero(value.items()[index], TypeOfItem(type, index))) return true;
  }
  return false;
}

bool ArgumentHoldsNegativeZero(const Arguments& arguments) {
  return HoldsNegativeZero(arguments.Get(0), arguments.type(0));
}

double NegativeZero(const Arguments&) { return -0.0; }

int64_t ExactBitsOf(const Arguments& arguments) {
  return std::isnan(arguments.Floating(0)) ? -1 : std::bit_cast<int64_t>(arguments.Floating(0));
}

std::string OrderKeyOf(const Arguments& arguments) {
  std::string key;
  AppendOrderKey(key, arguments.Get(0), arguments.type(0));
  return key;
}

/// The greatest argument that is not NULL for a `Direction` of 1, and the least for -1.
template <int Direction>
Value ExtremeArgument(const Arguments& arguments) {
  Value extreme;
  for (size_t index = 0; index < arguments.size(); ++index) {
    Value value = arguments.Get(index);
    if (!value.is_null() && (extreme.is_null() || Compare(value, extreme) * Direction > 0)) extreme = std::move(value);
  }
  return extreme;
}

constexpr Kernel kOrderingKernels[] = {
    {"greatest", Lenient<ExtremeArgument<1>>, Raises::kNever},
    {"least", Lenient<ExtremeArgument<-1>>, Raises::kNever},
    {"order_key", Strict<OrderKeyOf>, Raises::kNever},
    {"exact_key", Strict<ExactKeyOf>, Raises::kNever},
    {"exact_bits", Strict<ExactBitsOf>, Raises::kNever},
    {"holds_negative_zero", Strict<ArgumentHoldsNegativeZero>},
    {.name = "negative_zero", .make = Strict<NegativeZero>, .is_volatile = true},
};

}  // namespace

KernelTable OrderingKernels() { return kOrderingKernels; }

}  // namespace mlv::kernels
