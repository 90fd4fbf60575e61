#include "engine/embedded/sql/raising.h"

#include <algorithm>

#include "base/text.h"
#include "engine/embedded/sql/cast_writer.h"
#include "plan/constant.h"
#include "plan/functions/function.h"

namespace mlv::engine {
namespace {

// Common kernels that are known to be harmless. Any other is taken to raise.
constexpr std::string_view kNeverRaising =
    "substring right trim ltrim rtrim concat_ws locate translate reverse substring_index greatest least order_key "
    "exact_key exact_bits high_part low_part join_parts "
    "upper lower initcap get_json_object json_path murmur3 xxhash64 sha2 crc32 sqrt power exp ln log log2 log10 "
    "truncate_date truncate_timestamp micros_of_day dated try_cast try_add try_subtract try_multiply try_divide";
constexpr std::string_view kRaisingInAnsiMode =
    "add subtract multiply divide whole_quotient remainder positive_remainder negate absolute fit_sum average cast "
    "make_date ceil_to_long floor_to_long";
// A constant pattern or time zone is bad for all rows or for none.
constexpr std::string_view kRaisingForLaterArguments =
    "like rlike regexp_replace regexp_extract split split_part format_datetime convert_zone";

bool IsListed(std::string_view list, std::string_view kernel) {
  return std::ranges::count(Split(list, ' '), kernel) > 0;
}

bool KernelCanRaise(std::string_view kernel, const plan::Call& call, std::span<const plan::ExpressionPtr> arguments) {
  if (IsListed(kRaisingInAnsiMode, kernel)) return call.settings.ansi;
  if (IsListed(kRaisingForLaterArguments, kernel) && !arguments.empty()) {
    return !std::ranges::all_of(arguments.subspan(1), plan::IsConstant);
  }
  return !IsListed(kNeverRaising, kernel);
}

bool CallCanRaise(const plan::Call& call, const plan::Expressions& arguments) {
  std::string_view text = call.settings.ansi && !call.form->ansi.empty() ? call.form->ansi : call.form->duckdb;
  for (size_t mark = text.find('@'); mark != std::string_view::npos; mark = text.find('@')) {
    text.remove_prefix(mark + 1);
    if (KernelCanRaise(text.substr(0, text.find(':')), call, arguments)) return true;
  }
  return false;
}

bool CastCanRaise(const DataType& from, const DataType& to, CastMode mode) {
  if ((from.Contains(TypeId::kBinary) || from.Contains(TypeId::kVariant)) && from != to) return true;
  const bool always_fits = from == to || to.Is(TypeId::kString) || to.Is(TypeId::kBinary) ||
                           (from.IsNumeric() && to.IsFloating()) || (from.IsDatetime() && to.IsDatetime());
  if (mode == CastMode::kTry || always_fits || IsNativeCastExact(from, to)) return false;
  return mode == CastMode::kAnsi || from.IsInterval() || to.IsInterval();
}

}  // namespace

bool NodeCanRaise(const plan::Expression& node) {
  const auto* call = node.As<plan::Call>();
  const auto* cast = node.As<plan::Cast>();
  const bool raises = (call != nullptr && CallCanRaise(*call, node.children)) ||
                      (cast != nullptr && CastCanRaise(node.children[0]->type, node.type, cast->mode));
  // DuckDB folds a constant, and keeps it for later if that fails.
  return raises && !std::ranges::all_of(node.children, plan::IsConstant);
}

bool CanRaise(const plan::ExpressionPtr& expression) { return plan::AnyOf(expression, NodeCanRaise); }

}  // namespace mlv::engine
