#include "engine/embedded/sql/cast_writer.h"

#include <fmt/format.h>

#include "duck/quoting.h"
#include "engine/embedded/sql/raising.h"
#include "kernels/registry.h"
#include "plan/coercion.h"

namespace mlv::engine {
namespace {

bool HoldsEveryDecimal(const DataType& to, const DataType& from) {
  return to.scale() >= from.scale() && to.precision() - to.scale() >= from.precision() - from.scale();
}

/// Goes through microseconds, since DuckDB's own casts of TIMESTAMPTZ use ICU and are many times slower.
std::string CastDatetimeInUtc(const std::string& value, const DataType& to) {
  if (to.Is(TypeId::kTimestamp)) return fmt::format("make_timestamptz(epoch_us({}))", value);
  const std::string local = fmt::format("make_timestamp(epoch_us({}))", value);
  return to.Is(TypeId::kDate) ? fmt::format("CAST({} AS DATE)", local) : local;
}

}  // namespace

bool IsNativeCastExact(const DataType& from, const DataType& to) {
  // Up to this many digits, both the digits and the power of ten are exact doubles.
  constexpr int kDigitsInDouble = 15;
  if (from.Is(TypeId::kBoolean)) return to.IsIntegral() || to.IsFloating() || to.Is(TypeId::kString);
  if (to.Is(TypeId::kDecimal)) {
    return (from.IsIntegral() || from.Is(TypeId::kDecimal)) && HoldsEveryDecimal(to, plan::DecimalFor(from));
  }
  if (from.IsIntegral()) return to.Is(TypeId::kString) || (to.IsNumeric() && to.id() > from.id());
  if (from.Is(TypeId::kDecimal)) return to.Is(TypeId::kDouble) && from.precision() <= kDigitsInDouble;
  return from.Is(TypeId::kFloat) && to.Is(TypeId::kDouble);
}

std::string WriteCast(const std::string& value, const plan::ExpressionPtr& expression, duck::Database& database) {
  const auto& cast = std::get<plan::Cast>(expression->node);
  const DataType& from = expression->children[0]->type;
  const DataType& to = expression->type;
  if (from == to) return value;
  if (from.Is(TypeId::kNull)) {
    // The operand may still raise an error.
    return fmt::format("(CASE WHEN {} THEN {} END)", value, duck::Literal(Value(), to));
  }
  if (IsNativeCastExact(from, to)) return fmt::format("CAST({} AS {})", value, duck::TypeName(to));
  if (from.Is(TypeId::kString) && to.Is(TypeId::kBinary)) return fmt::format("encode({})", value);
  if (from.IsDatetime() && to.IsDatetime() && TimeZone::Get(cast.time_zone).is_utc()) {
    return CastDatetimeInUtc(value, to);
  }
  const plan::Settings settings{.ansi = cast.mode == CastMode::kAnsi, .time_zone = cast.time_zone};
  const std::string_view kernel = cast.mode == CastMode::kTry ? "try_cast" : "cast";
  return fmt::format("{}({})",
                     kernels::RegisterKernel(database, kernel, {from}, to, settings, NodeCanRaise(*expression)), value);
}

}  // namespace mlv::engine
