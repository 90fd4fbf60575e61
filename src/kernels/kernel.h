#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cast.h"
#include "base/error.h"
#include "duck/vector.h"

// A kernel is C++ that DuckDB calls where none of its own functions gives Spark's exact result. A function's template
// names it with "@". docs/adding-functions.md has an example.
namespace mlv::kernels {

/// One use of a kernel: all that is known before the first row.
struct KernelCall {
  std::vector<DataType> arguments;
  DataType result;
  /// kTry for a kernel whose name starts with "try_"; otherwise whether ANSI mode is on.
  CastMode mode = CastMode::kLegacy;
  TimeZone zone;

  /// For a bad value that is an error in ANSI mode and otherwise NULL: `return call.Refuse(code, message);`.
  std::nullopt_t Refuse(ErrorCode code, std::string_view message) const {
    if (mode == CastMode::kAnsi) throw Error(code, std::string(message));
    return std::nullopt;
  }
};

/// Runs on several threads at once. DuckDB cannot interrupt a kernel, so one that may work for long on one value calls
/// ThrowIfCancelled now and then.
using KernelBody = std::function<void(const duck::Batch& arguments, duck::Vector& result)>;

struct Kernel {
  std::string_view name;
  KernelBody (*make)(const KernelCall& call);
  /// Called exactly once for each row, even with constant arguments.
  bool is_volatile = false;
};

using KernelTable = std::span<const Kernel>;

}  // namespace mlv::kernels
