#include "storage/remote/processes.h"

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>

#include "base/uuid.h"
#include "base/value_text.h"

namespace mlv::storage {
namespace {

/// Returns the name prefix shared by all processes of this boot and PID namespace, which can see each other's ids.
const std::string& PrefixOfThisMachine() {
  static const std::string prefix = [] {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    std::error_code failure;
    const std::string processes = std::filesystem::read_symlink("/proc/self/ns/pid", failure);
    const std::string machine = boot.empty() || failure ? NewUuid() : boot + processes;
    return fmt::format("{:016x}-", XXH3_64bits(machine.data(), machine.size()));
  }();
  return prefix;
}

}  // namespace

std::string ThisProcess() { return PrefixOfThisMachine() + std::to_string(::getpid()); }

bool HasEnded(std::string_view process) {
  if (!process.starts_with(PrefixOfThisMachine())) return false;
  const std::optional<int64_t> id = ParseInteger(process.substr(PrefixOfThisMachine().size()));
  return id > 0 && ::kill(static_cast<pid_t>(*id), 0) != 0 && errno == ESRCH;
}

}  // namespace mlv::storage
