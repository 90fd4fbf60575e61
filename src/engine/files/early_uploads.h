#pragma once

#include <map>
#include <optional>
#include <string>
#include <thread>

#include "storage/folder_watch.h"
#include "storage/place.h"

namespace mlv::engine {

/// The name of one of a write's data files, which no other file has.
std::string NewDataFileName(size_t index);

/// Uploads each file that DuckDB finishes in a local folder while it writes the next. It only saves time: a file that
/// it misses, or fails to upload, is left to the writer.
class EarlyUploads {
 public:
  /// Creates the local `folder` and starts to watch it. Uploads go to the folder `table`.
  EarlyUploads(const storage::Place& folder, storage::Place table);
  /// Deletes the uploads that were not claimed.
  ~EarlyUploads();
  EarlyUploads(const EarlyUploads&) = delete;
  EarlyUploads& operator=(const EarlyUploads&) = delete;

  /// Waits for the upload that is under way, and starts no other. Until then a finished file's footer may be changing.
  void Stop() { thread_ = {}; }
  /// Returns the name under which a file was uploaded, or nothing if it was not. Call it only after Stop.
  std::optional<std::string> Claim(const std::string& local_path);

 private:
  void Upload(const std::string& local_path);

  storage::Place table_;
  storage::FolderWatch watch_;
  struct Attempt {
    std::string name;
    bool has_succeeded = false;
  };
  /// The uploads by local path. Only `thread_` uses the map until it has ended.
  std::map<std::string, Attempt> attempts_;
  std::jthread thread_;
};

}  // namespace mlv::engine
