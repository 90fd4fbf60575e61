#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "duck/database.h"
#include "kernels/kernel.h"
#include "plan/settings.h"

namespace mlv::kernels {

/// Null when there is none.
const Kernel* FindKernel(std::string_view name);

KernelBody MakeKernelBody(std::string_view name, const std::vector<DataType>& arguments, const DataType& result,
                          const plan::Settings& settings);

/// Makes a kernel callable with exactly these types and settings, and gives the name that SQL calls it by.
///
/// DuckDB takes our functions never to fail, so it runs them ahead of filters and over whole Parquet dictionaries.
/// `in_place` forbids that.
std::string RegisterKernel(duck::Database& database, std::string_view name, const std::vector<DataType>& arguments,
                           const DataType& result, const plan::Settings& settings, bool in_place = false);

/// A name for a DuckDB function, which differs when `name`, the types or `variant` do.
std::string FunctionNameFor(std::string_view name, const std::vector<DataType>& types, std::string variant = {});

}  // namespace mlv::kernels
