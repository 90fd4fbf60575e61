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
/// Does the work of a command, whose options it has. Returns whether that succeeded, or throws an Error that it has
/// not printed.
using Action = std::function<bool(const Invocation&)>;

struct Invocation {
  project::Choice place;
  Format format = Format::kTable;
  duck::DatabaseOptions database;
  Action command;
  /// Both are set where a worker runs the command: the lake that it keeps open, and its channel.
  std::shared_ptr<lake::Lake> open_lake;
  runs::ParentChannel* parent = nullptr;
};

/// Empty after printing the help or the version. Throws kUsage.
std::optional<Invocation> ParseArguments(int argc, const char* const* argv);

}  // namespace mlv::cli
