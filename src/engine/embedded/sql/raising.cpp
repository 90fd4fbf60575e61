#include "engine/embedded/sql/raising.h"

#include <algorithm>

#include "engine/embedded/sql/cast_writer.h"
#include "kernels/registry.h"
#include "plan/constant.h"
#include "plan/functions/function.h"

namespace mlv::engine {
namespace {

bool KernelCanRaise(std::string_view name, const plan::Call& call, std::span<const plan::ExpressionPtr> arguments) {
  const kernels::Kernel* kernel = kernels::FindKernel(name);
  const kernels::Raises raises = kernel != nullptr ? kernel->raises : kernels::Raises::kAnyTime;
  if (raises == kernels::Raises::kInAnsiMode) return call.settings.ansi;
  if (raises == kernels::Raises::kForLaterArguments && !arguments.empty()) {
    return !std::ranges::all_of(arguments.subspan(1), plan::IsConstant);
  }
  return raises != kernels::Raises::kNever;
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
