#include "formats/files/file_mapping.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <system_error>
#include <vector>

namespace mlv::formats {
namespace {

// The handler may take this lock because the fault is raised in the thread that reads a mapping, and no thread reads
// one while it holds the lock.
std::mutex mappings_mutex;
std::vector<FileMapping*> live_mappings;
struct sigaction earlier_bus_action;

void HandleBusError(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  if (fault->si_code == BUS_ADRERR) {
    const std::scoped_lock lock(mappings_mutex);
    for (FileMapping* mapping : live_mappings) {
      if (mapping->RecoverFromFaultAt(fault->si_addr)) return;
    }
  }
  // The signal has another cause, so it gets the treatment that it would have had without this handler.
  sigaction(SIGBUS, &earlier_bus_action, nullptr);
  raise(SIGBUS);
}

void InstallBusHandler() {
  struct sigaction action{};
  action.sa_sigaction = HandleBusError;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, &earlier_bus_action);
}

}  // namespace

FileMapping::FileMapping(int descriptor, size_t size)
    : start_(static_cast<char*>(mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0))), size_(size) {
  if (start_ == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  static std::once_flag installed;
  std::call_once(installed, InstallBusHandler);
  const std::scoped_lock lock(mappings_mutex);
  live_mappings.push_back(this);
}

FileMapping::~FileMapping() {
  const std::scoped_lock lock(mappings_mutex);
  std::erase(live_mappings, this);
  munmap(start_, size_);
}

void FileMapping::Release(size_t offset) const { madvise(start_, std::min(offset, size_), MADV_DONTNEED); }

bool FileMapping::RecoverFromFaultAt(const void* address) {
  if (address < start_ || address >= start_ + size_) return false;
  is_broken_ = true;
  return mmap(start_, size_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

}  // namespace mlv::formats
