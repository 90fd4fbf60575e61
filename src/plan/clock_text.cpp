#include "plan/clock_text.h"

#include "base/datetime_text.h"
#include "base/error.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/resolve.h"
#include "plan/texts_within.h"
#include "plan/transform.h"

namespace mlv::plan {
namespace {

ExpressionPtr MomentOf(NamedTime named, const DataType& type, const Settings& settings) {
  if (named == NamedTime::kEpoch) return MakeLiteral(Value(0), type);
  const bool has_time = named == NamedTime::kNow && type.IsTimestamp();
  ExpressionPtr moment = MakeCall(has_time ? "current_timestamp" : "current_date", {}, settings);
  if (named == NamedTime::kYesterday || named == NamedTime::kTomorrow) {
    moment = MakeCall("date_add", {moment, MakeInt(named == NamedTime::kTomorrow ? 1 : -1)}, settings);
  }
  return MakeCast(moment, type, CastMode::kLegacy, settings.time_zone);
}

ExpressionPtr CastKnownText(std::string_view text, const DataType& type, const Cast& cast) {
  const Settings settings{.time_zone = cast.time_zone};
  if (const std::optional<NamedTime> named = ParseNamedTime(text)) return MomentOf(*named, type, settings);
  const std::optional<BareTime> time = type.Is(TypeId::kTimestamp) ? ParseBareTime(text) : std::nullopt;
  if (!time) return nullptr;
  // In another zone the day turns at another moment than current_date does, so this is left to WatchBareTimes.
  if (time->zone) return MakeExpression(cast, type, {MakeString(std::string(text))});
  const ExpressionPtr date = MakeCast(MakeCall("current_date", {}, settings), TypeId::kString, cast.mode, "UTC");
  return MakeExpression(cast, type, {MakeCall("concat", {date, MakeString(" " + std::string(time->text))})});
}

bool MentionsWord(const ExpressionPtr& text, std::string_view word) {
  return AnyOf(text, [&](const Expression& part) {
    const auto* literal = part.As<Literal>();
    return literal != nullptr && part.type.Is(TypeId::kString) && !literal->value.is_null() &&
           ToLower(literal->value.text()).find(word) != std::string::npos;
  });
}

/// Casts a constant that only an engine can compute, such as lower('TODAY'). Testing for every word would make each
/// such cast read the clock, so the result tests only for the words that the constant mentions.
ExpressionPtr CastComputedText(const ExpressionPtr& text, const DataType& type, const Cast& cast) {
  ExpressionPtr result;
  for (const std::string_view word : kNamedTimes) {
    if (!MentionsWord(text, word)) continue;
    const ExpressionPtr folded = MakeCall("lower", {MakeCall("trim", {text})});
    result = MakeIf(MakeCall("=", {folded, MakeString(std::string(word))}), CastKnownText(word, type, cast),
                    result ? result : MakeExpression(cast, type, {text}));
  }
  return result;
}

}  // namespace

ExpressionPtr CastClockText(const ExpressionPtr& text, const DataType& type, CastMode mode,
                            const std::string& time_zone) {
  if (!text->type.Is(TypeId::kString) || !type.IsDatetime() || !IsConstant(text)) return nullptr;
  const Cast cast{.mode = mode, .time_zone = time_zone};
  std::optional<Value> value;
  try {
    value = EvaluateConstant(text);
  } catch (const Error&) {
    // A constant that fails to evaluate is an error only if a row reaches it.
    return nullptr;
  }
  if (!value) return CastComputedText(text, type, cast);
  return value->is_null() ? nullptr : CastKnownText(value->text(), type, cast);
}

ExpressionPtr WatchBareTimes(const ExpressionPtr& expression, const std::string& key) {
  return Rewrite(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
    const auto* cast = part->As<Cast>();
    if (cast == nullptr || !part->type.Contains(TypeId::kTimestamp)) return nullptr;
    const auto is_timestamp = [](const DataType& type) { return type.Is(TypeId::kTimestamp); };
    const auto add_date = [&](const ExpressionPtr& text, const DataType&) {
      return MakeCall("dated", {text, MakeString(key)}, {.time_zone = cast->time_zone});
    };
    const ExpressionPtr operand = ReplaceTextsWithin(WatchBareTimes(part->children[0], key), part->type,
                                                     {.is_wanted = is_timestamp, .visit = add_date});
    return operand == part->children[0] ? part : MakeExpression(*cast, part->type, {operand});
  });
}

PlanPtr WatchBareTimes(const PlanPtr& plan, const std::string& key) {
  const auto watch = [&](const ExpressionPtr& expression) { return WatchBareTimes(expression, key); };
  return PlanTransform([&](const PlanPtr&, const PlanPtr& node) { return WithExpressions(node, watch); }).Apply(plan);
}

}  // namespace mlv::plan
