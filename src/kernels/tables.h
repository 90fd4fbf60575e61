#pragma once

#include "kernels/kernel.h"

// One table for each file of kernels in this folder.
namespace mlv::kernels {

KernelTable ArithmeticKernels();
KernelTable ArrayKernels();
KernelTable BitwiseKernels();
KernelTable CalendarIntervalKernels();
KernelTable CastKernels();
KernelTable CsvKernels();
KernelTable DateKernels();
KernelTable DatetimeTextKernels();
KernelTable EncodingKernels();
KernelTable EncryptionKernels();
KernelTable FormattingKernels();
KernelTable HashKernels();
KernelTable IntervalKernels();
KernelTable JsonKernels();
KernelTable JsonValueKernels();
KernelTable MapKernels();
KernelTable MathKernels();
KernelTable MiscellaneousKernels();
KernelTable OrderingKernels();
KernelTable PatternKernels();
KernelTable RoundingKernels();
KernelTable SpellingKernels();
KernelTable RepeatableSumKernels();
KernelTable StatisticalKernels();
KernelTable StringKernels();
KernelTable TimestampKernels();
KernelTable UrlKernels();
KernelTable VariantKernels();
KernelTable XmlKernels();

}  // namespace mlv::kernels
