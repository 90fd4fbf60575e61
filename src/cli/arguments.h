#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "duck/options.h"
#include "project/target.h"

namespace mlv::runs {
class ParentChannel;
}

namespace mlv::cli {

enum class Format : uint8_t { kTable, kCsv, kJson };

struct Invocation;
/// Does the work of a command, with the options that it has captured. Returns whether the work succeeded, or throws an
/// Error that it has not printed.
using Action = std::function<bool(const Invocation&)>;

/// A parsed command line: the options that all commands share, and the chosen command.
struct Invocation {
  project::Choice place;
  Format format = Format::kTable;
  duck::DatabaseOptions database;
  Action command;
  /// Only a worker sets these two: the lake that it keeps open, and the channel to its parent process.
  std::shared_ptr<lake::Lake> open_lake;
  runs::ParentChannel* parent = nullptr;
};

/// Parses the command line. Returns nothing after printing the help or the version. Throws kUsage.
std::optional<Invocation> ParseArguments(int argc, const char* const* argv);

}  // namespace mlv::cli
