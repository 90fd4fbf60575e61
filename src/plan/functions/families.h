#pragma once

#include <array>

#include "plan/functions/registry.h"

namespace mlv::plan {

/// Sets the kind of every function in a table, so that its rows need not repeat it.
template <size_t Count>
constexpr std::array<FunctionSpec, Count> AllOfKind(FunctionKind kind, const FunctionSpec (&rows)[Count]) {
  std::array<FunctionSpec, Count> functions = std::to_array(rows);
  for (FunctionSpec& function : functions) function.kind = kind;
  return functions;
}

// One table for each file in this folder.

FunctionTable AggregateFunctions();
FunctionTable ArithmeticFunctions();
FunctionTable ArrayFunctions();
FunctionTable BitwiseFunctions();
FunctionTable CalendarIntervalFunctions();
FunctionTable ConditionalFunctions();
FunctionTable ConstructorFunctions();
FunctionTable ConversionFunctions();
FunctionTable DateFunctions();
FunctionTable DatetimeTextFunctions();
FunctionTable EncodingFunctions();
FunctionTable EncryptionFunctions();
FunctionTable FormattingFunctions();
FunctionTable GeneratorFunctions();
FunctionTable HashFunctions();
FunctionTable HigherOrderFunctions();
FunctionTable IntervalFunctions();
FunctionTable InternalFunctions();
FunctionTable JsonFunctions();
FunctionTable MapFunctions();
FunctionTable MathFunctions();
FunctionTable MiscellaneousFunctions();
FunctionTable PatternFunctions();
FunctionTable PredicateFunctions();
FunctionTable RecordFunctions();
FunctionTable StatisticalFunctions();
FunctionTable StringFunctions();
FunctionTable TimestampFunctions();
FunctionTable TimeWindowFunctions();
FunctionTable VariantFunctions();
FunctionTable WindowFunctions();

}  // namespace mlv::plan
