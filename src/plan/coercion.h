#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "plan/expression.h"

// Spark's rules for implicit conversions between types. Several of them differ in ANSI mode.
namespace mlv::plan {

/// Whether a string and a value of another type may have a common type. greatest() and the array functions refuse that.
enum class StringPromotion : uint8_t { kAllowed, kRefused };

/// The smallest decimal that holds every value of a numeric type.
DataType DecimalFor(const DataType& type);
/// Returns DECIMAL(precision, scale), with each of the two capped at 38.
DataType BoundedDecimal(int precision, int scale);
/// Returns the decimal type of an arithmetic result. If the precision exceeds 38, the scale shrinks, but not below 6.
DataType AdjustedDecimal(int precision, int scale);

/// Returns the common type that CASE, coalesce, IN, an array, VALUES or UNION gives these types, if there is one.
std::optional<DataType> CommonType(std::span<const DataType> types, const Settings& settings,
                                   StringPromotion strings = StringPromotion::kAllowed);

/// Whether an argument of type `from` is accepted for a function's parameter of type `to`.
bool CanCastImplicitly(const DataType& from, const DataType& to);

/// Whether values have an order, and so can be compared and sorted. Maps have none.
bool IsOrdered(const DataType& type);

/// Builds a cast. A literal is folded, and an operand that already has the type is returned unchanged. The caller must
/// have checked that Spark allows the cast.
ExpressionPtr MakeCast(ExpressionPtr operand, const DataType& type, CastMode mode, const std::string& time_zone);

/// Converts a value for storing in a column, by Spark's ANSI store assignment: overflow is an error.
ExpressionPtr CastForStore(ExpressionPtr value, const Field& target, const Settings& settings);

/// Builds an implicit cast, in the mode and time zone of `settings`.
ExpressionPtr Coerce(ExpressionPtr expression, const DataType& type, const Settings& settings);

/// Casts the expressions to their common type and returns it. If there is none, throws kTypeMismatch with a message
/// that names `role`, such as "the results of CASE".
DataType CoerceToCommonType(Expressions& expressions, const Settings& settings, std::string_view role,
                            StringPromotion strings = StringPromotion::kAllowed);

/// Builds a CASE whose `results`, of which the last is the ELSE result, are coerced as by CoerceToCommonType.
ExpressionPtr MakeCase(const Expressions& conditions, Expressions results, const Settings& settings,
                       std::string_view role);

/// Gives `right` the field names of `left` when their types differ in nothing else.
void CoerceStructsByPosition(const ExpressionPtr& left, ExpressionPtr& right, const Settings& settings);

/// These promote the two operands of arithmetic or of a comparison as far as Spark's rules go. Operands that no rule
/// covers stay as they are. In arithmetic, two decimals keep their own precision and scale.
void CoerceForArithmetic(ExpressionPtr& left, ExpressionPtr& right, const Settings& settings);
void CoerceForComparison(ExpressionPtr& left, ExpressionPtr& right, const Settings& settings);

}  // namespace mlv::plan
