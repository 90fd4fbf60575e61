#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "plan/expression.h"

// Spark's rules for converting types without being asked. They differ in ANSI mode.
namespace mlv::plan {

/// Whether a string and another type have a common one. greatest() and the array functions say no.
enum class StringPromotion : uint8_t { kAllowed, kRefused };

/// The smallest decimal that holds every value of a numeric type.
DataType DecimalFor(const DataType& type);
/// Cuts both numbers to the largest precision.
DataType BoundedDecimal(int precision, int scale);
/// For the result of arithmetic: beyond the largest precision, gives up digits of the fraction but keeps six.
DataType AdjustedDecimal(int precision, int scale);

/// The type of CASE, coalesce, IN, an array, VALUES or UNION over these types.
std::optional<DataType> CommonType(std::span<const DataType> types, const Settings& settings,
                                   StringPromotion strings = StringPromotion::kAllowed);

/// Whether a function that wants `to` takes `from`.
bool CanCastImplicitly(const DataType& from, const DataType& to);

/// Whether values have an order, and so can be compared and sorted. Maps have none.
bool IsOrdered(const DataType& type);

/// Folds a literal, and returns an operand that already has the type. The caller has checked that Spark allows the
/// cast.
ExpressionPtr MakeCast(ExpressionPtr operand, const DataType& type, CastMode mode, const std::string& time_zone);

/// Converts a value for storing in a column, by Spark's ANSI store assignment: overflow is an error.
ExpressionPtr CastForStore(ExpressionPtr value, const Field& target, const Settings& settings);

/// A cast that the user did not write.
ExpressionPtr Coerce(ExpressionPtr expression, const DataType& type, const Settings& settings);

/// Casts all to their common type, or throws kTypeMismatch naming `role` ("the results of CASE").
DataType CoerceToCommonType(Expressions& expressions, const Settings& settings, std::string_view role,
                            StringPromotion strings = StringPromotion::kAllowed);

/// Gives `right` the field names of `left` when their types differ in nothing else.
void CoerceStructsByPosition(const ExpressionPtr& left, ExpressionPtr& right, const Settings& settings);

/// Promote the two operands of arithmetic or a comparison as far as the rules go. Operands that no rule covers stay
/// as they are. In arithmetic, two decimals keep their own sizes.
void CoerceForArithmetic(ExpressionPtr& left, ExpressionPtr& right, const Settings& settings);
void CoerceForComparison(ExpressionPtr& left, ExpressionPtr& right, const Settings& settings);

}  // namespace mlv::plan
