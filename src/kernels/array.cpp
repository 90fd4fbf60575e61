#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <numeric>
#include <set>

#include "base/append.h"
#include "base/calendar.h"
#include "base/error_code.h"
#include "base/text.h"
#include "kernels/clock_arithmetic.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

struct NullFirstOrder {
  bool operator()(const Value& left, const Value& right) const { return Compare(left, right) < 0; }
};

/// Spark's sets hash a number's bits, and so tell -0.0 from 0.0.
struct ElementIdentity {
  bool is_floating = false;

  bool operator()(const Value& left, const Value& right) const {
    const int order = Compare(left, right);
    if (order != 0 || !is_floating || left != Value(0.0)) return order < 0;
    return std::signbit(left.floating()) && !std::signbit(right.floating());
  }
};
using ElementSet = std::set<Value, ElementIdentity>;

ElementSet SetOfElements(const Arguments& arguments, const Value::Items& elements = {}) {
  return {elements.begin(), elements.end(), ElementIdentity{arguments.type(0).element().IsFloating()}};
}

bool HasNullElement(const Value& array) { return std::ranges::any_of(array.items(), &Value::is_null); }

size_t CheckArraySize(Int128 size) {
  constexpr int64_t kMostElements = 50'000'000;
  if (size > kMostElements) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("an array cannot be made with more than {} elements", WithThousands(kMostElements)));
  }
  return static_cast<size_t>(std::max<Int128>(size, 0));
}

int64_t RequirePosition(int64_t position) {
  if (position == 0)
    throw Error(ErrorCode::kInvalidParameter, "positions in an array count from 1, or back from -1, so there is no 0");
  return position;
}

/// Takes an array's size and an index from 0.
int64_t CheckedIndex(const Arguments& arguments) {
  const int64_t index = arguments.Integer(1);
  if (index >= 0 && index < arguments.Integer(0)) return index;
  throw Error(
      {.code = ErrorCode::kInvalidArrayIndex,
       .message = fmt::format("an array of {} has no index {}", Counted(arguments.Integer(0), "element"), index),
       .hint = "get(array, index) gives NULL instead."});
}

/// Takes an array's size and a position.
std::optional<int64_t> CheckedPosition(const Arguments& arguments) {
  const int64_t position = RequirePosition(arguments.Integer(1));
  if (std::abs(position) <= arguments.Integer(0)) return position;
  if (arguments.call().mode != CastMode::kAnsi) return std::nullopt;
  throw Error(
      {.code = ErrorCode::kInvalidArrayIndex,
       .message = fmt::format("an array of {} has no position {}", Counted(arguments.Integer(0), "element"), position),
       .hint = "try_element_at gives NULL instead."});
}

/// Returns the first occurrence of each distinct element that is not in `seen`.
Value UnseenElements(const Value::Items& elements, ElementSet seen) {
  Value::Items kept;
  for (const Value& element : elements) {
    if (seen.insert(element).second) kept.push_back(element);
  }
  return Value(std::move(kept));
}

Value DistinctElements(const Arguments& arguments) {
  return UnseenElements(arguments.Get(0).items(), SetOfElements(arguments));
}

Value UniteArrays(const Arguments& arguments) {
  return UnseenElements(Concatenate(arguments.Get(0).items(), arguments.Get(1).items()), SetOfElements(arguments));
}

Value SubtractArrays(const Arguments& arguments) {
  return UnseenElements(arguments.Get(0).items(), SetOfElements(arguments, arguments.Get(1).items()));
}

Value IntersectArrays(const Arguments& arguments) {
  ElementSet wanted = SetOfElements(arguments, arguments.Get(1).items());
  Value::Items elements = arguments.Get(0).items();
  std::erase_if(elements, [&](const Value& element) { return wanted.erase(element) == 0; });
  return Value(std::move(elements));
}

std::optional<bool> ArraysOverlap(const Arguments& arguments) {
  const Value left = arguments.Get(0);
  const Value right = arguments.Get(1);
  if (left.items().empty() || right.items().empty()) return false;
  const ElementSet others = SetOfElements(arguments, right.items());
  if (std::ranges::any_of(left.items(),
                          [&](const Value& element) { return !element.is_null() && others.contains(element); }))
    return true;
  return HasNullElement(left) || HasNullElement(right) ? std::nullopt : std::optional(false);
}

Value RemoveElement(const Arguments& arguments) {
  Value::Items elements = arguments.Get(0).items();
  std::erase(elements, arguments.Get(1));
  return Value(std::move(elements));
}

Value InsertElement(const Arguments& arguments) {
  if (arguments.IsNull(0) || arguments.IsNull(1)) return {};
  Value::Items elements = arguments.Get(0).items();
  const int64_t position = RequirePosition(arguments.Integer(1));
  if (position < 0) std::ranges::reverse(elements);
  const int64_t before = std::abs(position) - 1;
  elements.resize(std::max(elements.size(), CheckArraySize(before)));
  elements.insert(elements.begin() + before, arguments.Get(2));
  if (position < 0) std::ranges::reverse(elements);
  return Value(std::move(elements));
}

Value RepeatElement(const Arguments& arguments) {
  return arguments.IsNull(1) ? Value() : Value(Value::Items(CheckArraySize(arguments.Integer(1)), arguments.Get(0)));
}

Value SliceArray(const Arguments& arguments) {
  const Value array = arguments.Get(0);
  const int64_t size = std::ssize(array.items());
  const int64_t position = RequirePosition(arguments.Integer(1));
  if (arguments.Integer(2) < 0) throw Error(ErrorCode::kInvalidParameter, "the length of a slice cannot be negative");
  const int64_t start = position > 0 ? position - 1 : size + position;
  if (start < 0 || start >= size) return Value(Value::Items());
  return Value(Value::Items(array.items().begin() + start,
                            array.items().begin() + std::min(size, start + arguments.Integer(2))));
}

Value FlattenArrays(const Arguments& arguments) {
  const Value arrays = arguments.Get(0);
  if (HasNullElement(arrays)) return {};
  Value::Items elements;
  for (const Value& array : arrays.items()) Append(elements, array.items());
  return Value(std::move(elements));
}

Value ZipArrays(const Arguments& arguments) {
  Value::Items arrays;
  size_t longest = 0;
  for (size_t index = 0; index < arguments.size(); ++index) {
    longest = std::max(longest, arrays.emplace_back(arguments.Get(index)).items().size());
  }
  Value::Items rows;
  for (size_t index = 0; index < longest; ++index) {
    Value::Items fields;
    for (const Value& array : arrays) fields.push_back(index < array.items().size() ? array.items()[index] : Value());
    rows.emplace_back(std::move(fields));
  }
  return Value(std::move(rows));
}

std::string JoinElements(const Arguments& arguments) {
  const Value array = arguments.Get(0);
  std::string text;
  std::string_view separator;
  for (const Value& element : array.items()) {
    if (element.is_null() && arguments.size() < 3) continue;
    text += std::exchange(separator, arguments.Text(1));
    text += element.is_null() ? arguments.Text(2) : element.text();
  }
  return text;
}

/// The greatest element that is not NULL for a `Direction` of 1, and the least for -1.
template <int Direction>
Value ExtremeElement(const Arguments& arguments) {
  const Value array = arguments.Get(0);
  Value extreme;
  for (const Value& element : array.items()) {
    if (!element.is_null() && (extreme.is_null() || Compare(element, extreme) * Direction > 0)) extreme = element;
  }
  return extreme;
}

Value SortElements(const Arguments& arguments) {
  Value::Items elements = arguments.Get(0).items();
  std::ranges::stable_sort(elements, NullFirstOrder());
  if (!arguments.Boolean(1)) std::ranges::reverse(elements);
  return Value(std::move(elements));
}

Value SortWithNullLast(const Arguments& arguments) {
  Value::Items elements = arguments.Get(0).items();
  std::ranges::stable_sort(elements, NullFirstOrder());
  std::ranges::rotate(elements, std::ranges::find_if_not(elements, &Value::is_null));
  return Value(std::move(elements));
}

/// Refuses an array that is too long for array_sort with a comparator, which is applied to every pair of elements.
Value RequireFewElements(const Arguments& arguments) {
  constexpr int64_t kMostCompared = 2000;
  Value array = arguments.Get(0);
  if (std::ssize(array.items()) <= kMostCompared) return array;
  throw Error(
      {.code = ErrorCode::kLimitExceeded,
       .message = fmt::format("array_sort with a comparator takes at most {} elements", WithThousands(kMostCompared)),
       .hint = "Sort an array of structs whose first field is the key."});
}

/// Takes an array, and the comparator's result for each pair of its elements. It asks what Java's sort of a short
/// array asks, so that a comparator which never says "equal" gives the same order too.
Value SortByComparisons(const Arguments& arguments) {
  const Value array = arguments.Get(0);
  const Value comparisons = arguments.Get(1);
  const auto is_before = [&](size_t left, size_t right) {
    const Value& result = comparisons.items()[left].items()[right];
    if (result.is_null()) throw Error(ErrorCode::kInvalidParameter, "the comparator of array_sort gave NULL");
    return result.integer() < 0;
  };
  std::vector<size_t> order(array.items().size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() < 2) return arguments.Get(0);
  const bool starts_falling = is_before(1, 0);
  auto next = order.begin() + 2;
  while (next != order.end() && is_before(*next, *next - 1) == starts_falling) ++next;
  if (starts_falling) std::reverse(order.begin(), next);
  for (; next != order.end(); ++next)
    std::rotate(std::upper_bound(order.begin(), next, *next, is_before), next, next + 1);
  Value::Items elements;
  for (const size_t index : order) elements.push_back(array.items()[index]);
  return Value(std::move(elements));
}

/// OR over an array of conditions.
std::optional<bool> AnyElementHolds(const Arguments& arguments) {
  const Value conditions = arguments.Get(0);
  if (std::ranges::count(conditions.items(), Value(true)) > 0) return true;
  return HasNullElement(conditions) ? std::nullopt : std::optional(false);
}

/// The step of a sequence, whose sign must lead from its start to its stop.
int64_t SequenceStep(const Arguments& arguments, int64_t standard) {
  const int64_t start = arguments.Integer(0);
  const int64_t stop = arguments.Integer(1);
  if (arguments.size() < 3) return start <= stop ? standard : -standard;
  const int64_t step = arguments.Integer(2);
  if (start == stop) return step == 0 ? standard : step;
  if (step == 0 || (step > 0) != (stop > start))
    throw Error(ErrorCode::kInvalidParameter, "the step of a sequence does not lead from its start to its stop");
  return step;
}

Value SequenceOfIntegers(const Arguments& arguments) {
  const Int128 step = SequenceStep(arguments, 1);
  Value::Items elements(CheckArraySize(((arguments.Unscaled(1) - arguments.Unscaled(0)) / step) + 1));
  for (size_t index = 0; index < elements.size(); ++index) {
    elements[index] = Value(static_cast<int64_t>(arguments.Unscaled(0) + (step * index)));
  }
  return Value(std::move(elements));
}

Value SequenceOfTimes(const Arguments& arguments) {
  const bool of_dates = arguments.type(0).Is(TypeId::kDate);
  const bool by_months = arguments.size() == 3 && arguments.type(2).Is(TypeId::kYearMonthInterval);
  const Int128 step = SequenceStep(arguments, kMicrosPerDay);
  if (of_dates && !by_months && Absolute(step) < kMicrosPerDay)
    throw Error(ErrorCode::kInvalidParameter, "the step of a sequence of dates must be at least a day");
  const bool counts_hours = of_dates && !by_months && step % kMicrosPerDay != 0;
  const TimeZone zone = counts_hours ? arguments.call().zone : ZoneOfArgument(arguments.call(), 0);
  const auto read = [&](size_t index) {
    if (!of_dates) return arguments.Integer(index);
    return zone.ToInstant(
        RequireInRange(FitTimestamp(arguments.Unscaled(index) * kMicrosPerDay), arguments.call()).value_or(0));
  };
  const int64_t start = read(0);
  const int64_t stop = read(1);
  if (!by_months) CheckArraySize((Int128{stop} - start) / step);
  const auto shift = by_months ? ShiftByMonths : ShiftByMicros;
  // Steps shorter than a day never add up to a day on the clock.
  const TimeZone clock = by_months || Absolute(step) >= kMicrosPerDay ? zone : TimeZone();
  Value::Items elements;
  for (std::optional<int64_t> time = start; time && (step > 0 ? *time <= stop : *time >= stop);
       time = shift(start, step * elements.size(), clock)) {
    elements.emplace_back(of_dates ? FloorDivide(zone.ToLocal(*time), kMicrosPerDay) : *time);
  }
  return Value(std::move(elements));
}

constexpr Kernel kArrayKernels[] = {
    {"check_index", Strict<CheckedIndex>},
    {"check_position", Strict<CheckedPosition>},
    {"try_check_position", Strict<CheckedPosition>},
    {"array_distinct", Strict<DistinctElements>},
    {"array_union", Strict<UniteArrays>},
    {"array_except", Strict<SubtractArrays>},
    {"array_intersect", Strict<IntersectArrays>},
    {"arrays_overlap", Strict<ArraysOverlap>},
    {"array_remove", Strict<RemoveElement>},
    {"array_insert", Lenient<InsertElement>},
    {"array_repeat", Lenient<RepeatElement>},
    {"slice", Strict<SliceArray>},
    {"flatten", Strict<FlattenArrays>},
    {"arrays_zip", Strict<ZipArrays>},
    {"array_join", Strict<JoinElements>},
    {"array_min", Strict<ExtremeElement<-1>>},
    {"array_max", Strict<ExtremeElement<1>>},
    {"sort_array", Strict<SortElements>},
    {"sort_with_null_last", Strict<SortWithNullLast>},
    {"require_few_elements", Strict<RequireFewElements>},
    {"sort_by_comparisons", Strict<SortByComparisons>},
    {"any_holds", Strict<AnyElementHolds>},
    {"integer_sequence", Strict<SequenceOfIntegers>},
    {"time_sequence", Strict<SequenceOfTimes>},
};

}  // namespace

KernelTable ArrayKernels() { return kArrayKernels; }

}  // namespace mlv::kernels
