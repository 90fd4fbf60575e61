#include "plan/binder/window_binder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/function.h"

namespace mlv::plan {
namespace {

[[noreturn]] void ThrowBadWindow(std::string message) { throw Error(ErrorCode::kInvalidQuery, std::move(message)); }

/// The type of a distance between two values of a RANGE frame's key.
DataType RangeOffsetType(const DataType& key, const DataType& offset) {
  if (key.IsNumeric() && (offset.IsNumeric() || offset.Is(TypeId::kString))) return key;
  if (key.Is(TypeId::kDate) && offset.IsIntegral()) return TypeId::kInt;
  const bool is_interval = (key.IsTimestamp() && offset.IsInterval()) ||
                           (key.IsInterval() && key.id() == offset.id()) ||
                           (key.Is(TypeId::kDate) && offset.IsInterval());
  if (is_interval) return offset.id();
  throw Error(ErrorCode::kTypeMismatch,
              fmt::format("a RANGE frame ordered by {} cannot have an offset of {}", key.ToSql(), offset.ToSql()));
}

Value NegateOffset(const Value& offset, const DataType& type) {
  if (type.IsFloating()) return Value(-offset.floating());
  return type.Is(TypeId::kDecimal) ? Value::Decimal(-offset.unscaled()) : Value(-offset.integer());
}

Value ZeroOffset(const DataType& type) {
  if (type.IsFloating()) return Value(0.0);
  return type.Is(TypeId::kDecimal) ? Value::Decimal(0) : Value(0);
}

FrameBound BindFrameBound(const ast::FrameBound& bound, const DataType& type, const ExpressionBinder& binder) {
  if (bound.edge == ast::FrameEdge::kCurrentRow) return {ZeroOffset(type)};
  if (!bound.offset) return {};
  const ExpressionPtr offset = binder.Bind(*bound.offset);
  const std::optional<Value> value =
      CanCast(offset->type, type, CastMode::kAnsi) && offset->type.IsInterval() == type.IsInterval()
          ? EvaluateConstant(Coerce(offset, type, binder.settings()))
          : std::nullopt;
  if (!value || value->is_null()) ThrowBadWindow(fmt::format("a frame's offset must be a literal {}", type.ToSql()));
  return {bound.edge == ast::FrameEdge::kPreceding ? NegateOffset(*value, type) : *value};
}

WindowFrame BindFrame(const ast::WindowFrame& written, const BoundWindow& window, const ExpressionBinder& binder) {
  WindowFrame frame{.is_range = written.is_range};
  if (const ast::ExpressionPtr& offset = written.start.offset ? written.start.offset : written.end.offset) {
    const ExpressionPtr bound = binder.Bind(*offset);
    if (!frame.is_range) RequireConstantInteger(bound, "the offset of a ROWS frame");
    if (frame.is_range && window.call.order.size() != 1) {
      ThrowBadWindow("a RANGE frame with an offset needs exactly one ORDER BY key");
    }
    if (frame.is_range) frame.offset_type = RangeOffsetType(window.keys.back()->type, bound->type);
  }
  frame.start = BindFrameBound(written.start, frame.offset_type, binder);
  frame.end = BindFrameBound(written.end, frame.offset_type, binder);
  const bool is_reversed = written.start.edge == ast::FrameEdge::kUnboundedFollowing ||
                           written.end.edge == ast::FrameEdge::kUnboundedPreceding ||
                           (!frame.end.offset.is_null() && Compare(frame.start.offset, frame.end.offset) > 0);
  if (is_reversed) throw Error(ErrorCode::kTypeMismatch, "the window's frame starts after its end");
  return frame;
}

}  // namespace

const ast::WindowSpecification& FollowWindowName(const ast::WindowSpecification& written,
                                                 const std::vector<ast::NamedWindow>& named_windows) {
  const ast::WindowSpecification* window = &written;
  for (size_t steps = 0; window->name; ++steps) {
    const auto found = std::ranges::find_if(named_windows, [&](const ast::NamedWindow& named) {
      return EqualsIgnoreCase(named.name.name, window->name->name);
    });
    if (found == named_windows.end() || steps > named_windows.size()) {
      ThrowBadWindow(fmt::format("the WINDOW clause does not define {}", Quote(window->name->name)));
    }
    window = &found->specification;
  }
  return *window;
}

BoundWindow BindWindow(const ast::WindowSpecification& written, const std::vector<ast::NamedWindow>& named_windows,
                       const ExpressionBinder& binder) {
  const ast::WindowSpecification& specification = FollowWindowName(written, named_windows);
  BoundWindow window{.call = WindowCall{.partition_count = specification.partition_by.size()},
                     .keys = binder.BindAll(specification.partition_by)};
  for (const ast::SortItem& item : specification.order_by) {
    window.keys.push_back(binder.Bind(*item.expression));
    window.call.order.push_back({.descending = item.descending, .nulls_first = item.nulls_first});
  }
  for (const ExpressionPtr& key : window.keys) RequireOrdered(key->type, "a window");
  if (specification.frame) window.call.frame = BindFrame(*specification.frame, window, binder);
  return window;
}

ExpressionPtr ApplyWindow(const ExpressionPtr& function, const BoundWindow& window) {
  const AggregateCall& aggregate = *function->As<AggregateCall>();
  const FunctionSpec& spec = *aggregate.call.function;
  if (spec.kind == FunctionKind::kWindow && window.call.order.empty()) {
    ThrowBadWindow(fmt::format("{} needs a window with ORDER BY", Quote(spec.name)));
  }
  if (aggregate.has_filter && !aggregate.call.form->windowed.empty()) {
    ThrowUnsupported(fmt::format("{} with both FILTER and OVER", Quote(spec.name)));
  }
  if (aggregate.call.form->duckdb.empty()) ThrowBadWindow(fmt::format("{} does not take OVER", Quote(spec.name)));
  return MakeExpression(window.call, function->type, Concatenate({function}, window.keys));
}

}  // namespace mlv::plan
