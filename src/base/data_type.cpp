#include "base/data_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace mlv {
namespace {

constexpr std::array<std::string_view, 21> kTypeNames = {
    "void",     "boolean",  "tinyint", "smallint", "int",    "bigint",    "decimal",
    "float",    "double",   "string",  "binary",   "date",   "timestamp", "timestamp_ntz",
    "interval", "interval", "array",   "map",      "struct", "variant",   "interval"};

std::string SpellFlatType(const DataType& type) {
  if (type.Is(TypeId::kDecimal)) return fmt::format("decimal({},{})", type.precision(), type.scale());
  if (!type.IsInterval()) return std::string(kTypeNames.at(static_cast<size_t>(type.id())));
  const std::string first = "interval " + ToLower(IntervalUnitName(type.first_unit()));
  return type.first_unit() == type.last_unit() ? first : first + " to " + ToLower(IntervalUnitName(type.last_unit()));
}

std::string SpellDeclaredFlatType(const DataType& type) {
  if (type.text_kind() == TextKind::kChar) return fmt::format("char({})", type.length());
  return type.text_kind() == TextKind::kVarchar ? fmt::format("varchar({})", type.length()) : SpellFlatType(type);
}

std::string SpellType(const DataType& type, bool as_sql, std::string (*spell_flat)(const DataType&)) {
  std::string text = as_sql ? ToUpper(spell_flat(type)) : spell_flat(type);
  if (!type.IsNested()) return text;
  text += '<';
  for (const Field& field : type.fields()) {
    if (text.back() != '<') text += as_sql ? ", " : ",";
    if (type.Is(TypeId::kStruct)) text += as_sql ? QuoteIfNeeded(field.name) + ": " : field.name + ":";
    text += SpellType(field.type, as_sql, spell_flat);
  }
  return text + '>';
}

bool HaveSameNameAndType(const Field& left, const Field& right) {
  return left.name == right.name && left.type == right.type;
}

/// Whether two equal types also agree on the width of every CHAR in them.
bool ArePaddedAlike(const DataType& left, const DataType& right) {
  const auto width = [](const DataType& type) { return type.text_kind() == TextKind::kChar ? type.length() : 0; };
  return width(left) == width(right) &&
         std::ranges::equal(left.fields(), right.fields(), ArePaddedAlike, &Field::type, &Field::type);
}

bool HasOnlyPlainText(const DataType& type) {
  return type.text_kind() == TextKind::kPlain && std::ranges::all_of(type.fields(), HasOnlyPlainText, &Field::type);
}

}  // namespace

DataType::DataType(TypeId id) : id_(id) {
  if (id == TypeId::kDecimal) precision_ = 10;
  if (id == TypeId::kYearMonthInterval) last_unit_ = IntervalUnit::kMonth;
  if (id == TypeId::kDayTimeInterval) {
    first_unit_ = IntervalUnit::kDay;
    last_unit_ = IntervalUnit::kSecond;
  }
}

DataType DataType::Decimal(int precision, int scale) {
  DataType type(TypeId::kDecimal);
  type.precision_ = static_cast<uint8_t>(precision);
  type.scale_ = static_cast<uint8_t>(scale);
  return type;
}

DataType DataType::Text(TextKind kind, int length) {
  DataType type(TypeId::kString);
  type.text_kind_ = kind;
  type.length_ = length;
  return type;
}

DataType DataType::Interval(IntervalUnit first, IntervalUnit last) {
  DataType type(first <= IntervalUnit::kMonth ? TypeId::kYearMonthInterval : TypeId::kDayTimeInterval);
  type.first_unit_ = first;
  type.last_unit_ = last;
  return type;
}

DataType DataType::Array(DataType element, bool contains_null) {
  return DataType(TypeId::kArray).WithFields({{"element", std::move(element), contains_null}});
}

DataType DataType::Map(DataType key, DataType value, bool value_contains_null) {
  return DataType(TypeId::kMap)
      .WithFields({{"key", std::move(key), false}, {"value", std::move(value), value_contains_null}});
}

DataType DataType::Struct(Schema fields) { return DataType(TypeId::kStruct).WithFields(std::move(fields)); }

const DataType& DataType::element() const { return fields().at(0).type; }
const DataType& DataType::key() const { return fields().at(0).type; }
const DataType& DataType::value() const { return fields().at(1).type; }

const Schema& DataType::fields() const {
  static const Schema kNone;
  return fields_ ? *fields_ : kNone;
}

DataType DataType::WithFields(Schema fields) const {
  DataType type(id_);
  type.fields_ = std::make_shared<const Schema>(std::move(fields));
  return type;
}

bool DataType::Contains(TypeId id) const {
  return id_ == id || std::ranges::any_of(fields(), [id](const Field& field) { return field.type.Contains(id); });
}

bool DataType::Contains(TextKind kind) const {
  if (Is(TypeId::kString)) return text_kind_ == kind;
  return std::ranges::any_of(fields(), [kind](const Field& field) { return field.type.Contains(kind); });
}

DataType DataType::WithPlainText(std::optional<TextKind> kind) const {
  if (kind ? !Contains(*kind) : HasOnlyPlainText(*this)) return *this;
  if (!IsNested()) return TypeId::kString;
  Schema plain = fields();
  for (Field& field : plain) field.type = field.type.WithPlainText(kind);
  return WithFields(std::move(plain));
}

std::string DataType::ToString() const { return SpellType(*this, false, SpellFlatType); }
std::string DataType::ToSql() const { return SpellType(*this, true, SpellFlatType); }
std::string DataType::ToDeclaredString() const { return SpellType(*this, false, SpellDeclaredFlatType); }
std::string DataType::ToDeclaredSql() const { return SpellType(*this, true, SpellDeclaredFlatType); }

bool DataType::operator==(const DataType& other) const {
  return id_ == other.id_ && precision_ == other.precision_ && scale_ == other.scale_ &&
         first_unit_ == other.first_unit_ && last_unit_ == other.last_unit_ &&
         (fields_ == other.fields_ || std::ranges::equal(fields(), other.fields(), HaveSameNameAndType));
}

std::optional<size_t> FindField(const Schema& schema, std::string_view name) {
  for (size_t index = 0; index < schema.size(); ++index) {
    if (EqualsIgnoreCase(schema[index].name, name)) return index;
  }
  return std::nullopt;
}

std::vector<std::string> FieldNames(const Schema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.size());
  for (const Field& field : schema) names.push_back(field.name);
  return names;
}

bool HaveSameColumns(const Schema& left, const Schema& right) {
  return std::ranges::equal(left, right, [](const Field& one, const Field& other) {
    return HaveSameNameAndType(one, other) && ArePaddedAlike(one.type, other.type);
  });
}

std::string_view IntervalUnitName(IntervalUnit unit) {
  constexpr std::array<std::string_view, 6> kNames = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
  return kNames.at(static_cast<size_t>(unit));
}

}  // namespace mlv
