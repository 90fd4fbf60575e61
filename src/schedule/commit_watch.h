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

/// The version at which each of some tables was last seen.
using SeenTables = std::map<lake::ObjectName, delta::SnapshotPtr>;

/// Tells soon of a commit to any of some tables. For a local one it hears from the file system, and otherwise it asks
/// for the log's next entry. It may tell of one too many, and the scheduler's own looks make up for any that it misses.
class CommitWatch {
 public:
  /// It is called on the watch's own thread.
  using Listener = std::function<void(const std::set<lake::ObjectName>&)>;

  explicit CommitWatch(Listener listener);

  /// These take the place of the tables that were watched. Those that must be asked are asked once in each `pause`.
  void Watch(const SeenTables& tables, std::chrono::milliseconds pause);

 private:
  struct Log {
    storage::Place table;
    std::set<lake::ObjectName> names;
    delta::Version version = 0;
    bool must_be_asked = false;
  };

  void Listen(const std::stop_token& stop);
  std::set<lake::ObjectName> AskForNextEntries();

  Listener listener_;
  storage::FolderWatch folders_;
  std::mutex mutex_;
  /// By the path of the log's folder.
  std::map<std::string, Log> logs_;
  std::chrono::milliseconds pause_{1000};
  std::jthread thread_;
};

}  // namespace mlv::schedule
