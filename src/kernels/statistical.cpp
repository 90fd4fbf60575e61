#include <cmath>

#include "base/error_code.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

/// Sums of the powers of the distances from the mean. DuckDB sums powers of the values, which loses all digits when
/// the mean is large.
struct CentralMoments {
  double count = 0;
  double second = 0;
  double third = 0;
  double fourth = 0;
};

CentralMoments MomentsOf(const Value& values) {
  CentralMoments moments;
  double mean = 0;
  for (const Value& value : values.items()) mean += (value.floating() - mean) / ++moments.count;
  for (const Value& value : values.items()) {
    const double distance = value.floating() - mean;
    moments.second += distance * distance;
    moments.third += distance * distance * distance;
    moments.fourth += distance * distance * distance * distance;
  }
  return moments;
}

std::optional<double> Skewness(const Arguments& arguments) {
  const CentralMoments moments = MomentsOf(arguments.Get(0));
  if (moments.second == 0) return std::nullopt;
  return std::sqrt(moments.count) * moments.third / std::sqrt(moments.second * moments.second * moments.second);
}

std::optional<double> Kurtosis(const Arguments& arguments) {
  const CentralMoments moments = MomentsOf(arguments.Get(0));
  if (moments.second == 0) return std::nullopt;
  return (moments.count * moments.fourth / (moments.second * moments.second)) - 3;
}

double RequireFraction(const Value& percentage) {
  if (!percentage.is_null() && percentage.floating() >= 0 && percentage.floating() <= 1) return percentage.floating();
  throw Error(ErrorCode::kInvalidParameter, "a percentage must be from 0 to 1");
}

double CheckedFraction(const Arguments& arguments) { return RequireFraction(arguments.Get(0)); }

double Interpolate(double lower, double higher, double position) {
  const double share = position - std::floor(position);
  return ((1 - share) * lower) + (share * higher);
}

/// Takes DuckDB's percentile, one of the two values beside it, and its position. DuckDB interpolates even between
/// equal values, which can change their last digit.
double CorrectPercentile(const Arguments& arguments) {
  const double neighbour = arguments.Floating(1);
  return Interpolate(neighbour, neighbour, arguments.Floating(2)) == arguments.Floating(0) ? neighbour
                                                                                           : arguments.Floating(0);
}

void SortAscending(Value::Items& values) {
  std::ranges::sort(values, [](const Value& left, const Value& right) { return Compare(left, right) < 0; });
}

double PercentileBetween(double lower, double higher, double position) {
  return lower == higher ? lower : Interpolate(lower, higher, position);
}

/// Returns the index of the first of `count` sorted values at which the cumulative share reaches `fraction`.
size_t IndexReaching(double fraction, size_t count) {
  return static_cast<size_t>(std::max(std::ceil(fraction * static_cast<double>(count)), 1.0)) - 1;
}

/// Takes values, a percentage that counts from the greatest, and whether to interpolate.
double DescendingPercentile(const Arguments& arguments) {
  Value::Items values = arguments.Get(0).items();
  SortAscending(values);
  std::ranges::reverse(values);
  const double fraction = RequireFraction(arguments.Get(1));
  if (!arguments.Boolean(2)) return values[IndexReaching(fraction, values.size())].floating();
  const double position = fraction * static_cast<double>(values.size() - 1);
  return PercentileBetween(values[static_cast<size_t>(position)].floating(),
                           values[static_cast<size_t>(std::ceil(position))].floating(), position);
}

/// Takes pairs of a value and its frequency, and percentages.
Value WeightedPercentiles(const Arguments& arguments) {
  Value::Items pairs = arguments.Get(0).items();
  SortAscending(pairs);
  std::vector<double> counts_so_far;
  double count = 0;
  for (const Value& pair : pairs) {
    if (pair.items()[1].integer() < 0) throw Error(ErrorCode::kInvalidParameter, "a frequency cannot be negative");
    counts_so_far.push_back(count += static_cast<double>(pair.items()[1].integer()));
  }
  const auto value_at = [&](double index) {
    const auto found = std::min(std::ranges::upper_bound(counts_so_far, index), counts_so_far.end() - 1);
    return pairs[static_cast<size_t>(found - counts_so_far.begin())].items()[0].floating();
  };
  Value::Items results = arguments.Get(1).items();
  if (count == 0 || results.empty()) return {};
  for (Value& result : results) {
    const double position = (count - 1) * RequireFraction(result);
    result = Value(PercentileBetween(value_at(std::floor(position)), value_at(std::ceil(position)), position));
  }
  return Value(std::move(results));
}

/// Spark's sketch answers with its first or last value for a percentage that is within its error of either end.
double SketchFraction(double fraction, int64_t accuracy) {
  if (accuracy <= 0) throw Error(ErrorCode::kInvalidParameter, "the accuracy must be positive");
  const double error = 1 / static_cast<double>(accuracy);
  if (fraction <= error) return 0;
  return fraction >= 1 - error ? 1 : fraction;
}

double CheckedSketchFraction(const Arguments& arguments) {
  return SketchFraction(CheckedFraction(arguments), arguments.Integer(1));
}

/// Takes values, percentages and an accuracy.
Value DiscretePercentiles(const Arguments& arguments) {
  Value::Items values = arguments.Get(0).items();
  SortAscending(values);
  Value::Items results = arguments.Get(1).items();
  if (results.empty()) return {};
  for (Value& result : results) {
    result = values[IndexReaching(SketchFraction(RequireFraction(result), arguments.Integer(2)), values.size())];
  }
  return Value(std::move(results));
}

constexpr Kernel kStatisticalKernels[] = {
    {"skewness", Strict<Skewness>},
    {"kurtosis", Strict<Kurtosis>},
    {"check_fraction", Lenient<CheckedFraction>},
    {"sketch_fraction", Strict<CheckedSketchFraction>},
    {"settle_percentile", Strict<CorrectPercentile>},
    {"descending_percentile", Strict<DescendingPercentile>},
    {"weighted_percentiles", Strict<WeightedPercentiles>},
    {"discrete_percentiles", Strict<DiscretePercentiles>},
};

}  // namespace

KernelTable StatisticalKernels() { return kStatisticalKernels; }

}  // namespace mlv::kernels
