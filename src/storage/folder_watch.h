#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

namespace mlv::storage {

/// Watches local folders with inotify. It misses what other machines write to a network share. Thread-safe.
class FolderWatch {
 public:
  enum class Events : uint8_t {
    kClosedFiles,  // A file that was open for writing has been closed.
    kNewFiles,     // Also reports a file that is created, linked or moved there, and the folder's removal.
  };

  struct Event {
    std::string folder;
    /// The file's name. Empty if the event is about the folder itself, or if the kernel's event queue overflowed.
    std::string name;
  };

  FolderWatch();
  ~FolderWatch();
  FolderWatch(const FolderWatch&) = delete;
  FolderWatch& operator=(const FolderWatch&) = delete;

  /// Starts to watch a folder, which may be watched already. Returns false if it is missing or no watches are left.
  bool Add(const std::string& folder, Events events);
  void KeepOnly(const std::set<std::string>& folders);

  /// Returns the events since the last call. If there are none, it waits for one until the timeout or a stop request.
  std::vector<Event> Wait(std::chrono::milliseconds timeout, const std::stop_token& stop);

 private:
  int events_;
  int alarm_;
  std::mutex mutex_;
  /// Each watch descriptor with its folder. Symbolic links may give one descriptor several paths.
  std::set<std::pair<int, std::string>> folders_;
};

}  // namespace mlv::storage
