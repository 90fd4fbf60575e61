#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "delta/snapshot.h"
#include "lake/object_name.h"
#include "storage/folder_watch.h"

namespace mlv::schedule {

/// The snapshot at which each table was last seen.
using SeenTables = std::map<lake::ObjectName, delta::SnapshotPtr>;

/// Reports commits to a set of tables soon after they happen. It watches a local table through the file system, and
/// polls any other for its next log entry. It may report too many or miss some, which the scheduler's own polls make up
/// for.
class CommitWatch {
 public:
  /// Receives the tables that have new commits. It is called on the watch's own thread.
  using Listener = std::function<void(const std::set<lake::ObjectName>&)>;

  explicit CommitWatch(Listener listener);

  /// Replaces the set of watched tables. Those that must be polled are polled once in each `pause`.
  void Watch(const SeenTables& tables, std::chrono::milliseconds pause);

 private:
  struct Log {
    storage::Place table;
    std::set<lake::ObjectName> names;
    delta::Version version = 0;
    bool must_be_polled = false;
  };

  void Listen(const std::stop_token& stop);
  std::set<lake::ObjectName> PollNextEntries();

  Listener listener_;
  storage::FolderWatch folders_;
  std::mutex mutex_;
  /// The watched logs, by the path of their folder.
  std::map<std::string, Log> logs_;
  std::chrono::milliseconds pause_{1000};
  std::jthread thread_;
};

}  // namespace mlv::schedule
