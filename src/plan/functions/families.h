#pragma once

#include "plan/functions/registry.h"

// One table for each file in this folder.
namespace mlv::plan {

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
