#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mlv {

/// The kinds of Spark's types. The numeric ones are listed from narrowest to widest, which comparisons rely on.
enum class TypeId : uint8_t {
  kNull,
  kBoolean,
  kByte,
  kShort,
  kInt,
  kLong,
  kDecimal,
  kFloat,
  kDouble,
  kString,
  kBinary,
  kDate,
  kTimestamp,
  kTimestampNtz,
  kYearMonthInterval,
  kDayTimeInterval,
  kArray,
  kMap,
  kStruct,
  kVariant,
  kCalendarInterval,
};

enum class IntervalUnit : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond };

/// How a STRING column was declared.
enum class TextKind : uint8_t {
  kPlain,
  kChar,      // CHAR(n): at most n characters, and padded to n with spaces.
  kVarchar,   // VARCHAR(n): at most n characters.
  kCollated,  // Another engine gave it a collation that does not compare by bytes.
};

struct Field;
using Schema = std::vector<Field>;

/// One of Spark's data types. Cheap to copy. Neither a string's TextKind nor whether nested values may be NULL is
/// part of a type's identity.
class DataType {
 public:
  static constexpr int kMaxPrecision = 38;

  DataType() = default;
  /// A type without parameters. Decimal gets Spark's default (10,0), and an interval its widest range of units.
  DataType(TypeId id);  // NOLINT(google-explicit-constructor): lets a TypeId stand for its type

  static DataType Decimal(int precision, int scale);
  static DataType Text(TextKind kind, int length = 0);
  static DataType Interval(IntervalUnit first, IntervalUnit last);
  static DataType Array(DataType element, bool contains_null = true);
  static DataType Map(DataType key, DataType value, bool value_contains_null = true);
  static DataType Struct(Schema fields);

  TypeId id() const { return id_; }
  int precision() const { return precision_; }
  int scale() const { return scale_; }
  TextKind text_kind() const { return text_kind_; }
  /// The n of CHAR(n) and VARCHAR(n).
  int length() const { return length_; }
  IntervalUnit first_unit() const { return first_unit_; }
  IntervalUnit last_unit() const { return last_unit_; }
  const DataType& element() const;
  const DataType& key() const;
  const DataType& value() const;
  /// Returns a struct's fields, an array's "element", or a map's "key" and "value". Other types have no fields.
  const Schema& fields() const;
  /// Returns a nested type of the same kind (array, map or struct) whose children are `fields`.
  DataType WithFields(Schema fields) const;

  bool Is(TypeId id) const { return id_ == id; }
  bool IsIntegral() const { return id_ >= TypeId::kByte && id_ <= TypeId::kLong; }
  bool IsFloating() const { return id_ == TypeId::kFloat || id_ == TypeId::kDouble; }
  bool IsNumeric() const { return id_ >= TypeId::kByte && id_ <= TypeId::kDouble; }
  bool IsTimestamp() const { return id_ == TypeId::kTimestamp || id_ == TypeId::kTimestampNtz; }
  bool IsDatetime() const { return id_ == TypeId::kDate || IsTimestamp(); }
  bool IsInterval() const { return id_ == TypeId::kYearMonthInterval || id_ == TypeId::kDayTimeInterval; }
  bool IsNested() const { return id_ >= TypeId::kArray && id_ <= TypeId::kStruct; }
  /// Whether values are held as opaque bytes in our own encoding. See variant.h and calendar_interval.h.
  bool IsEncoded() const { return id_ >= TypeId::kVariant; }
  /// Whether a Value of this type has text().
  bool HoldsBytes() const { return id_ == TypeId::kString || id_ == TypeId::kBinary || IsEncoded(); }

  /// Whether this type is `id`, or holds one at any depth.
  bool Contains(TypeId id) const;
  bool Contains(TextKind kind) const;
  bool HasLengthLimit() const { return Contains(TextKind::kChar) || Contains(TextKind::kVarchar); }
  /// Returns this type with plain STRING in place of every string of `kind`, or of every kind if none is given.
  DataType WithPlainText(std::optional<TextKind> kind = std::nullopt) const;

  /// Spark's `simpleString`, such as "decimal(10,2)" or "array<int>".
  std::string ToString() const;
  /// Returns the type as SQL writes it, such as "DECIMAL(10,2)" or "STRUCT<a: INT>".
  std::string ToSql() const;
  /// Like ToString and ToSql, but these show CHAR(n) and VARCHAR(n) instead of STRING.
  std::string ToDeclaredString() const;
  std::string ToDeclaredSql() const;

  bool operator==(const DataType& other) const;

 private:
  TypeId id_ = TypeId::kNull;
  uint8_t precision_ = 0;
  uint8_t scale_ = 0;
  IntervalUnit first_unit_ = IntervalUnit::kYear;
  IntervalUnit last_unit_ = IntervalUnit::kYear;
  TextKind text_kind_ = TextKind::kPlain;
  int length_ = 0;
  std::shared_ptr<const Schema> fields_;
};

struct Field {
  std::string name;
  DataType type;
  bool nullable = true;
  /// Spark's field metadata (comment, column mapping, ...) as a JSON object; empty for none.
  std::string metadata;
};

/// Finds a field as Spark does, in any letter case.
std::optional<size_t> FindField(const Schema& schema, std::string_view name);
std::vector<std::string> FieldNames(const Schema& schema);
/// Whether the schemas have equal names and types, in order. CHAR(n) differs from STRING here, since it is padded.
bool HaveSameColumns(const Schema& left, const Schema& right);

/// Returns the unit's SQL keyword, such as "YEAR".
std::string_view IntervalUnitName(IntervalUnit unit);

}  // namespace mlv
