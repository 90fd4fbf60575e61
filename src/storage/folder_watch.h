#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

namespace mlv::storage {

/// Hears from the system what happens in some folders of the local disk. It does not hear of what other machines write
/// to a shared one. Safe to share between threads.
class FolderWatch {
 public:
  enum class Events : uint8_t {
    kClosedFiles,  // A file that was open for writing has been closed.
    kNewFiles,     // Also when one is made, linked or moved there, and when the folder itself goes.
  };

  struct Event {
    std::string folder;
    /// Empty if it is about the folder, or if the system has lost count of what happened there.
    std::string name;
  };

  FolderWatch();
  ~FolderWatch();
  FolderWatch(const FolderWatch&) = delete;
  FolderWatch& operator=(const FolderWatch&) = delete;

  /// False if there is no such folder, or if the system allows no more watches. Adding one again does no harm.
  bool Add(const std::string& folder, Events events);
  void KeepOnly(const std::set<std::string>& folders);

  /// Gives what has happened since the last call. If nothing has, it waits until the timeout or a request to stop.
  std::vector<Event> Wait(std::chrono::milliseconds timeout, const std::stop_token& stop);

 private:
  int events_;
  int alarm_;
  std::mutex mutex_;
  /// By the system's number for the watch. Links may give one folder several paths.
  std::set<std::pair<int, std::string>> folders_;
};

}  // namespace mlv::storage
