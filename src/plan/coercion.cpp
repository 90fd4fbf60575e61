#include "plan/coercion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/clock_text.h"
#include "plan/declared_text.h"

namespace mlv::plan {
namespace {

using MaybeType = std::optional<DataType>;

bool IsString(const DataType& type) { return type.Is(TypeId::kString); }
bool IsDecimal(const DataType& type) { return type.Is(TypeId::kDecimal); }

DataType WiderDecimal(const DataType& left, const DataType& right) {
  const int whole_digits = std::max(left.precision() - left.scale(), right.precision() - right.scale());
  const int scale = std::min(std::max(left.scale(), right.scale()), DataType::kMaxPrecision - whole_digits);
  return DataType::Decimal(whole_digits + scale, scale);
}

DataType WiderNumber(const DataType& left, const DataType& right, const Settings& settings) {
  const bool has_float = left.IsFloating() || right.IsFloating();
  if (IsDecimal(left) || IsDecimal(right)) {
    return has_float ? TypeId::kDouble : WiderDecimal(DecimalFor(left), DecimalFor(right));
  }
  return has_float && settings.ansi ? TypeId::kDouble : std::max(left.id(), right.id());
}

/// Returns the type to which ANSI mode casts a string that is combined with a value of type `other`.
MaybeType AnsiTypeForString(const DataType& other) {
  if (other.IsIntegral()) return TypeId::kLong;
  if (other.IsNumeric()) return TypeId::kDouble;
  return other.IsInterval() || other.IsNested() || other.IsEncoded() ? std::nullopt : MaybeType(other);
}

MaybeType PromoteString(const DataType& other, const Settings& settings) {
  if (settings.ansi) return AnsiTypeForString(other);
  const bool has_none =
      other.IsNested() || other.IsEncoded() || other.Is(TypeId::kBoolean) || other.Is(TypeId::kBinary);
  return has_none ? std::nullopt : MaybeType(TypeId::kString);
}

MaybeType WiderType(const DataType& left, const DataType& right, const Settings& settings, StringPromotion strings);

MaybeType WiderNested(const DataType& left, const DataType& right, const Settings& settings, StringPromotion strings) {
  if (left.fields().size() != right.fields().size()) return std::nullopt;
  Schema fields;
  for (const Field& field : left.fields()) {
    const Field& other = right.fields()[fields.size()];
    const MaybeType type = WiderType(field.type, other.type, settings, strings);
    if (!type || !EqualsIgnoreCase(field.name, other.name)) return std::nullopt;
    fields.push_back({.name = field.name, .type = *type, .nullable = field.nullable || other.nullable});
  }
  return left.WithFields(std::move(fields));
}

MaybeType WiderType(const DataType& left, const DataType& right, const Settings& settings, StringPromotion strings) {
  if (left == right || right.Is(TypeId::kNull)) return left;
  if (left.Is(TypeId::kNull)) return right;
  if (left.IsNumeric() && right.IsNumeric()) return WiderNumber(left, right, settings);
  if (left.IsDatetime() && right.IsDatetime()) {
    return left.Is(TypeId::kTimestamp) || right.Is(TypeId::kTimestamp) ? TypeId::kTimestamp : TypeId::kTimestampNtz;
  }
  if (IsString(left) || IsString(right)) {
    return strings == StringPromotion::kAllowed ? PromoteString(IsString(left) ? right : left, settings) : std::nullopt;
  }
  if (left.id() != right.id()) return std::nullopt;
  if (left.IsNested()) return WiderNested(left, right, settings, strings);
  return DataType::Interval(std::min(left.first_unit(), right.first_unit()),
                            std::max(left.last_unit(), right.last_unit()));
}

/// Casts an integer operand to a decimal if `other` is one. A literal gets only as many digits as it has.
void PromoteBesideDecimal(ExpressionPtr& operand, const DataType& other, const Settings& settings) {
  if (!operand->type.IsIntegral() || !IsDecimal(other)) return;
  DataType type = DecimalFor(operand->type);
  const auto* literal = operand->As<Literal>();
  if (literal != nullptr && !literal->value.is_null() && !operand->type.Is(TypeId::kByte)) {
    type = DataType::Decimal(static_cast<int>(FormatDecimal(Absolute(literal->value.integer()), 0).size()), 0);
  }
  operand = Coerce(operand, type, settings);
}

void CoerceBoth(ExpressionPtr& left, ExpressionPtr& right, const MaybeType& type, const Settings& settings) {
  if (!type) return;
  left = Coerce(left, *type, settings);
  right = Coerce(right, *type, settings);
}

bool HaveSameShape(const DataType& left, const DataType& right) {
  if (!left.IsNested()) return left == right;
  return left.id() == right.id() &&
         std::ranges::equal(left.fields(), right.fields(), HaveSameShape, &Field::type, &Field::type);
}

MaybeType ComparisonType(const DataType& left, const DataType& right, const Settings& settings) {
  if (IsString(left) == IsString(right) || left.Is(TypeId::kNull) || right.Is(TypeId::kNull)) {
    return WiderType(left, right, settings, StringPromotion::kRefused);
  }
  const DataType& other = IsString(left) ? right : left;
  if (settings.ansi) return AnsiTypeForString(other);
  if (IsDecimal(other)) return TypeId::kDouble;
  return other.IsNested() || other.IsInterval() ? std::nullopt : MaybeType(other);
}

bool CanStore(const DataType& from, const DataType& to) {
  if (from == to || from.Is(TypeId::kNull)) return true;
  if (from.IsNested()) {
    return from.id() == to.id() && std::ranges::equal(from.fields(), to.fields(), CanStore, &Field::type, &Field::type);
  }
  // A cast would store the text of a JSON document as one string.
  if (to.Is(TypeId::kVariant)) return false;
  // Spark's own tables refuse text for a number or a date. Delta's take it, and fail on a bad value.
  if (IsString(from) || IsString(to)) return CanCast(from, to, CastMode::kAnsi);
  return (from.IsNumeric() && to.IsNumeric()) || (from.IsDatetime() && to.IsDatetime()) || from.id() == to.id();
}

}  // namespace

DataType DecimalFor(const DataType& type) {
  switch (type.id()) {
    case TypeId::kByte:
      return DataType::Decimal(3, 0);
    case TypeId::kShort:
      return DataType::Decimal(5, 0);
    case TypeId::kInt:
      return DataType::Decimal(10, 0);
    case TypeId::kLong:
      return DataType::Decimal(20, 0);
    case TypeId::kFloat:
      return DataType::Decimal(14, 7);
    case TypeId::kDouble:
      return DataType::Decimal(30, 15);
    default:
      return IsDecimal(type) ? type : DataType::Decimal(DataType::kMaxPrecision, 18);
  }
}

DataType BoundedDecimal(int precision, int scale) {
  return DataType::Decimal(std::min(precision, DataType::kMaxPrecision), std::min(scale, DataType::kMaxPrecision));
}

DataType AdjustedDecimal(int precision, int scale) {
  if (precision <= DataType::kMaxPrecision) return DataType::Decimal(precision, scale);
  const int room = DataType::kMaxPrecision - (precision - scale);
  return DataType::Decimal(DataType::kMaxPrecision, std::max(room, std::min(scale, 6)));
}

std::optional<DataType> CommonType(std::span<const DataType> types, const Settings& settings, StringPromotion strings) {
  std::vector<DataType> ordered(types.begin(), types.end());
  // A date and a number have no common type, but each has one with a string.
  if (!settings.ansi) std::ranges::stable_partition(ordered, IsString);
  MaybeType common = DataType();
  for (const DataType& type : ordered) {
    common = WiderType(*common, type, settings, strings);
    if (!common) break;
  }
  return common;
}

bool CanCastImplicitly(const DataType& from, const DataType& to) {
  if (from == to || from.Is(TypeId::kNull)) return true;
  if (IsString(to)) return !from.IsNested() && !from.Is(TypeId::kCalendarInterval);
  if (IsString(from)) return to.IsNumeric() || to.IsDatetime() || to.Is(TypeId::kBinary);
  return (from.IsNumeric() && to.IsNumeric()) || (from.IsDatetime() && to.IsDatetime());
}

bool IsOrdered(const DataType& type) {
  return !type.Contains(TypeId::kMap) && !type.Contains(TypeId::kVariant) && !type.Contains(TypeId::kCalendarInterval);
}

ExpressionPtr Coerce(ExpressionPtr expression, const DataType& type, const Settings& settings) {
  return MakeCast(std::move(expression), type, settings.ansi ? CastMode::kAnsi : CastMode::kLegacy, settings.time_zone);
}

DataType CoerceToCommonType(Expressions& expressions, const Settings& settings, std::string_view role,
                            StringPromotion strings) {
  const std::vector<DataType> types = TypesOf(expressions);
  const MaybeType common = CommonType(types, settings, strings);
  if (!common) {
    std::vector<std::string> names;
    for (const DataType& type : types) {
      if (std::ranges::find(names, type.ToSql()) == names.end()) names.push_back(type.ToSql());
    }
    throw Error({.code = ErrorCode::kTypeMismatch,
                 .message = fmt::format("{} have no common type: {}", role, fmt::join(names, ", ")),
                 .hint = "CAST them to one type."});
  }
  for (ExpressionPtr& expression : expressions) expression = Coerce(expression, *common, settings);
  return *common;
}

ExpressionPtr MakeCase(const Expressions& conditions, Expressions results, const Settings& settings,
                       std::string_view role) {
  const DataType type = CoerceToCommonType(results, settings, role);
  Expressions children;
  for (size_t index = 0; index < conditions.size(); ++index) Append(children, {conditions[index], results[index]});
  children.push_back(results.back());
  return MakeExpression(Case{}, type, std::move(children));
}

void CoerceForArithmetic(ExpressionPtr& left, ExpressionPtr& right, const Settings& settings) {
  const auto promote_string = [&](ExpressionPtr& operand, const DataType& other) {
    if (!IsString(operand->type) || other.IsDatetime() || other.IsInterval()) return;
    if (settings.ansi && !other.IsNumeric()) return;
    operand = Coerce(operand, settings.ansi ? *AnsiTypeForString(other) : TypeId::kDouble, settings);
  };
  promote_string(left, right->type);
  promote_string(right, left->type);
  PromoteBesideDecimal(left, right->type, settings);
  PromoteBesideDecimal(right, left->type, settings);
  if (left->type.Is(TypeId::kNull) && right->type.Is(TypeId::kNull)) CoerceBoth(left, right, TypeId::kDouble, settings);
  const auto is_number = [](const DataType& type) { return type.IsNumeric() || type.Is(TypeId::kNull); };
  if (!is_number(left->type) || !is_number(right->type) || (IsDecimal(left->type) && IsDecimal(right->type))) return;
  CoerceBoth(left, right, WiderType(left->type, right->type, settings, StringPromotion::kRefused), settings);
}

void CoerceStructsByPosition(const ExpressionPtr& left, ExpressionPtr& right, const Settings& settings) {
  if (HaveSameShape(left->type, right->type)) right = Coerce(right, left->type, settings);
}

void CoerceForComparison(ExpressionPtr& left, ExpressionPtr& right, const Settings& settings) {
  CoerceStructsByPosition(left, right, settings);
  PromoteBesideDecimal(left, right->type, settings);
  PromoteBesideDecimal(right, left->type, settings);
  CoerceBoth(left, right, ComparisonType(left->type, right->type, settings), settings);
}

ExpressionPtr MakeCast(ExpressionPtr operand, const DataType& type, CastMode mode, const std::string& time_zone) {
  if (operand->type == type) return operand;
  if (ExpressionPtr moment = CastClockText(operand, type, mode, time_zone)) return moment;
  if (const auto* literal = operand->As<Literal>()) {
    try {
      return MakeLiteral(CastValue(literal->value, {operand->type, type, mode, TimeZone::Get(time_zone)}), type);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is an error only if a row reaches the cast
    }
  }
  return MakeExpression(Cast{.mode = mode, .time_zone = time_zone}, type, {std::move(operand)});
}

ExpressionPtr CastForStore(ExpressionPtr value, const Field& target, const Settings& settings) {
  if (!CanStore(value->type, target.type)) {
    const char* advice = IsString(value->type) && target.type.Is(TypeId::kVariant) ? "Convert JSON with parse_json."
                                                                                   : "Convert it with CAST.";
    throw Error({.code = ErrorCode::kTypeMismatch,
                 .message = fmt::format("a {} cannot be stored in the {} column {}", value->type.ToSql(),
                                        target.type.ToSql(), Quote(target.name)),
                 .hint = CanCast(value->type, target.type, CastMode::kLegacy) ? advice : ""});
  }
  return PadChars(MakeCast(std::move(value), target.type, CastMode::kAnsi, settings.time_zone), target.type);
}

}  // namespace mlv::plan
