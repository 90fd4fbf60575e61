#pragma once

#include "kernels/kernel.h"

// One table for each file of kernels in this folder.
namespace mlv::kernels {

KernelTable ArithmeticKernels();
KernelTable ArrayKernels();
KernelTable BitwiseKernels();
KernelTable CastKernels();
KernelTable ConstructorKernels();
KernelTable DateKernels();
KernelTable DatetimeTextKernels();
KernelTable EncodingKernels();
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

}  // namespace mlv::kernels
