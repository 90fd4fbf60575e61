#include "plan/functions/registry.h"

#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "plan/functions/families.h"

namespace mlv::plan {
namespace {

using FunctionIndex = std::map<std::string, const FunctionSpec*, std::less<>>;

FunctionIndex BuildFunctionIndex() {
  FunctionIndex index;
  for (const FunctionFamily& family : FunctionFamilies()) {
    for (const FunctionSpec& function : family.functions) {
      for (const std::string& name : NamesOf(function)) {
        if (!index.emplace(name, &function).second) ThrowInternal("two functions are called " + name);
      }
    }
  }
  return index;
}

const FunctionIndex& FunctionsByName() {
  static const FunctionIndex kIndex = BuildFunctionIndex();
  return kIndex;
}

}  // namespace

std::span<const FunctionFamily> FunctionFamilies() {
  static const auto kFamilies = std::to_array<FunctionFamily>({
      {"Arithmetic", ArithmeticFunctions()},
      {"Comparison and logic", PredicateFunctions()},
      {"Conditionals", ConditionalFunctions()},
      {"Conversion", ConversionFunctions()},
      {"Mathematics", MathFunctions()},
      {"Bits", BitwiseFunctions()},
      {"Strings", StringFunctions()},
      {"Formatting", FormattingFunctions()},
      {"Patterns and regular expressions", PatternFunctions()},
      {"Encodings and URLs", EncodingFunctions()},
      {"Hashes", HashFunctions()},
      {"Encryption", EncryptionFunctions()},
      {"Dates", DateFunctions()},
      {"Timestamps", TimestampFunctions()},
      {"Intervals", IntervalFunctions()},
      {"Calendar intervals", CalendarIntervalFunctions()},
      {"Windows of time", TimeWindowFunctions()},
      {"Dates and timestamps as text", DatetimeTextFunctions()},
      {"Building and reading nested values", ConstructorFunctions()},
      {"Arrays", ArrayFunctions()},
      {"Maps", MapFunctions()},
      {"Higher-order functions", HigherOrderFunctions()},
      {"JSON", JsonFunctions()},
      {"Variants", VariantFunctions()},
      {"CSV and XML", RecordFunctions()},
      {"Generators", GeneratorFunctions()},
      {"Aggregates", AggregateFunctions()},
      {"Statistical aggregates", StatisticalFunctions()},
      {"Window functions", WindowFunctions()},
      {"Other", MiscellaneousFunctions()},
      {"Internal", InternalFunctions()},
  });
  return kFamilies;
}

const FunctionSpec* FindFunction(std::string_view name) {
  const auto found = FunctionsByName().find(name);
  return found == FunctionsByName().end() ? nullptr : found->second;
}

std::vector<std::string> NamesOf(const FunctionSpec& function) {
  std::vector<std::string> names{std::string(function.name)};
  if (function.aliases.empty()) return names;
  for (const std::string_view alias : Split(function.aliases, ' ')) names.emplace_back(alias);
  return names;
}

std::vector<std::string> FunctionNames() {
  std::vector<std::string> names;
  for (const auto& [name, function] : FunctionsByName()) {
    if (!function->summary.empty() && QuoteIfNeeded(name) == name) names.push_back(name);
  }
  return names;
}

}  // namespace mlv::plan
