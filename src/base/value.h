#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/decimal.h"

namespace mlv {

/// One SQL value, or NULL. It does not know its type; the DataType that goes with it says how to read it:
///
///     boolean()   BOOLEAN
///     integer()   TINYINT to BIGINT; DATE as days and timestamps as microseconds since 1970; intervals as months or
///                 microseconds
///     floating()  FLOAT, DOUBLE
///     unscaled()  DECIMAL, as its digits without the point
///     text()      STRING, BINARY; the encoded form of a VARIANT or a calendar INTERVAL
///     items()     an ARRAY's elements; a STRUCT's fields; a MAP's entries, each with the two items key and value
class Value {
 public:
  using Items = std::vector<Value>;

  Value() = default;
  explicit Value(bool value) : content_(value) {}
  explicit Value(int value) : content_(int64_t{value}) {}
  explicit Value(int64_t value) : content_(value) {}
  explicit Value(double value) : content_(value) {}
  explicit Value(std::string value) : content_(std::move(value)) {}
  explicit Value(std::string_view value) : content_(std::string(value)) {}
  explicit Value(const char* value) : content_(std::string(value)) {}
  explicit Value(Items items) : content_(std::move(items)) {}
  static Value Decimal(Int128 unscaled) {
    Value value;
    value.content_ = unscaled;
    return value;
  }

  bool is_null() const { return content_.index() == 0; }
  bool boolean() const { return std::get<bool>(content_); }
  int64_t integer() const { return std::get<int64_t>(content_); }
  double floating() const { return std::get<double>(content_); }
  Int128 unscaled() const { return std::get<Int128>(content_); }
  const std::string& text() const { return std::get<std::string>(content_); }
  const Items& items() const { return std::get<Items>(content_); }

  /// Compares two values of one type in Spark's order: NULL first, NaN last and equal to itself, text by its bytes.
  friend int Compare(const Value& left, const Value& right);
  bool operator==(const Value& other) const { return Compare(*this, other) == 0; }

 private:
  std::variant<std::monostate, bool, int64_t, double, Int128, std::string, Items> content_;
};

inline Value TextOrNull(std::string text) { return text.empty() ? Value() : Value(std::move(text)); }
inline Value NumberOrNull(std::optional<int64_t> number) { return number ? Value(*number) : Value(); }

using Row = std::vector<Value>;

}  // namespace mlv
