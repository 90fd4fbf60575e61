#include "kernels/registry.h"

#include <fmt/format.h>

#include <map>

#include "base/append.h"
#include "duck/database.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

std::map<std::string_view, const Kernel*> IndexKernels() {
  const std::vector<KernelTable> tables = {
      ArithmeticKernels(),   ArrayKernels(),      BitwiseKernels(),       CastKernels(),     DateKernels(),
      DatetimeTextKernels(), EncodingKernels(),   FormattingKernels(),    HashKernels(),     IntervalKernels(),
      JsonKernels(),         JsonValueKernels(),  MapKernels(),           MathKernels(),     MiscellaneousKernels(),
      OrderingKernels(),     PatternKernels(),    RepeatableSumKernels(), RoundingKernels(), SpellingKernels(),
      StatisticalKernels(),  StringKernels(),     TimestampKernels(),     UrlKernels(),      CalendarIntervalKernels(),
      CsvKernels(),          EncryptionKernels(), VariantKernels(),       XmlKernels(),
  };
  std::map<std::string_view, const Kernel*> index;
  for (const KernelTable table : tables) {
    for (const Kernel& kernel : table) {
      if (!index.emplace(kernel.name, &kernel).second) ThrowInternal(fmt::format("two kernels are {}", kernel.name));
    }
  }
  return index;
}

CastMode ModeOf(std::string_view name, const plan::Settings& settings) {
  if (name.starts_with("try_")) return CastMode::kTry;
  return settings.ansi ? CastMode::kAnsi : CastMode::kLegacy;
}

}  // namespace

const Kernel* FindKernel(std::string_view name) {
  static const auto kIndex = IndexKernels();
  const auto found = kIndex.find(name);
  return found == kIndex.end() ? nullptr : found->second;
}

std::string FunctionNameFor(std::string_view name, const std::vector<DataType>& types, std::string variant) {
  for (const DataType& type : types) variant += "," + type.ToSql();
  return fmt::format("mlv_{}_{:x}", name, std::hash<std::string>()(variant));
}

KernelBody MakeKernelBody(std::string_view name, const std::vector<DataType>& arguments, const DataType& result,
                          const plan::Settings& settings, duck::SharedObjects* objects) {
  const Kernel* kernel = FindKernel(name);
  if (kernel == nullptr) ThrowInternal(fmt::format("there is no kernel {}", name));
  return kernel->make({.arguments = arguments,
                       .result = result,
                       .mode = ModeOf(name, settings),
                       .zone = TimeZone::Get(settings.time_zone),
                       .objects = objects});
}

std::string RegisterKernel(duck::Database& database, std::string_view name, const std::vector<DataType>& arguments,
                           const DataType& result, const plan::Settings& settings, bool in_place) {
  KernelBody body = MakeKernelBody(name, arguments, result, settings, &database.objects());
  std::string function = FunctionNameFor(name, Concatenate(arguments, {result}),
                                         fmt::format("{} {} {}", settings.ansi, settings.time_zone, in_place));
  database.Register({.name = function,
                     .parameters = arguments,
                     .result = result,
                     .is_volatile = FindKernel(name)->is_volatile || in_place,
                     .body = std::move(body)});
  return function;
}

}  // namespace mlv::kernels
