#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "duck/fwd.h"
#include "kernels/kernel.h"
#include "plan/settings.h"

namespace mlv::kernels {

/// Returns the kernel with this name, or null if there is none.
const Kernel* FindKernel(std::string_view name);

KernelBody MakeKernelBody(std::string_view name, const std::vector<DataType>& arguments, const DataType& result,
                          const plan::Settings& settings, duck::SharedObjects* objects = nullptr);

/// Registers a kernel for exactly these types and settings, and returns the name by which SQL calls it. DuckDB assumes
/// that our functions never fail, so it runs them ahead of filters and over whole Parquet dictionaries. `in_place`
/// forbids that.
std::string RegisterKernel(duck::Database& database, std::string_view name, const std::vector<DataType>& arguments,
                           const DataType& result, const plan::Settings& settings, bool in_place = false);

/// A name for a DuckDB function, which differs when `name`, the types or `variant` do.
std::string FunctionNameFor(std::string_view name, const std::vector<DataType>& types, std::string variant = {});

}  // namespace mlv::kernels
