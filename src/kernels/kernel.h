#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cast.h"
#include "base/error.h"
#include "duck/shared_objects.h"
#include "duck/vector.h"

// A kernel is C++ that DuckDB calls where none of its own functions gives Spark's exact result. A function's template
// names it with "@". docs/adding-functions.md has an example.
namespace mlv::kernels {

/// One use of a kernel: all that is known before the first row.
struct KernelCall {
  std::vector<DataType> arguments;
  DataType result;
  /// How the kernel treats bad values: kTry if its name starts with "try_", and otherwise kAnsi or kLegacy.
  CastMode mode = CastMode::kLegacy;
  TimeZone zone;
  /// The shared objects of the database that calls the kernel. The interpreter has none, and declines a kernel
  /// that needs them.
  duck::SharedObjects* objects = nullptr;

  /// Throws in ANSI mode, and otherwise gives NULL. Use it for a bad value: `return call.Refuse(code, message);`.
  std::nullopt_t Refuse(ErrorCode code, std::string_view message) const {
    if (mode == CastMode::kAnsi) throw Error(code, std::string(message));
    return std::nullopt;
  }
};

/// Computes a kernel for one batch. It runs on several threads at once. DuckDB cannot interrupt a kernel, so one that
/// may work for long on one value calls ThrowIfCancelled now and then.
using KernelBody = std::function<void(const duck::Batch& arguments, duck::Vector& result)>;

/// When a kernel may raise an error for some rows and not for others. DuckDB must not move such a call past a filter,
/// so the default is safe but slower, and it pays to mark the common kernels.
enum class Raises : uint8_t {
  kAnyTime,
  kInAnsiMode,
  /// Only for an argument after the first, such as a pattern or a time zone. A constant one fails for all rows or none.
  kForLaterArguments,
  kNever,
};

/// A row of a kernel table: the name that templates use, and the function that specialises the kernel for one call.
struct Kernel {
  std::string_view name;
  KernelBody (*make)(const KernelCall& call);
  Raises raises = Raises::kAnyTime;
  /// Whether DuckDB must call the kernel exactly once for each row, even with constant arguments.
  bool is_volatile = false;
};

using KernelTable = std::span<const Kernel>;

}  // namespace mlv::kernels
