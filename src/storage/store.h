#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mlv::storage {

struct FileStatus {
  bool is_folder = false;
  int64_t size = 0;
  /// 0 for a folder in a cloud.
  int64_t modified_micros = 0;
  /// Moves with any change to the file, also one that puts its time of modification back.
  int64_t changed_micros = 0;
  /// In a cloud, where that time is only that of modification: what tells one content from another.
  std::string tag;

  bool operator==(const FileStatus&) const = default;
};

struct Entry {
  std::string name;
  /// Of a link: whether it leads to one.
  bool is_folder = false;
  bool is_link = false;
  /// Of a file, where the listing tells it.
  std::optional<FileStatus> status;
};

/// The names from `first` up to but without `end`. An empty `end` sets no limit.
struct NameRange {
  std::string first;
  std::string end;
};

inline NameRange NamesStartingWith(const std::string& prefix) { return {.first = prefix, .end = prefix + '\xFF'}; }

struct Move {
  std::string from;
  std::string to;
};

enum class PutOutcome : uint8_t { kWritten, kTaken, kUnknown };

/// Held until it is destroyed or its process ends. It excludes other threads as well as other processes.
class Lock {
 public:
  virtual ~Lock() = default;
  /// In a cloud, a holder that cannot be heard for too long loses it.
  virtual bool IsHeld() const { return true; }
};

/// A lock that some take with kShare, and so together, the others must take with kWaitForSharers. kFirst is as kWait,
/// for a name that is likely to be new, which saves a request.
enum class LockWait : uint8_t { kWait, kFirst, kGiveUp, kShare, kWaitForSharers };

/// For work that asks a remote store many things.
inline constexpr size_t kRequestsAtOnce = 16;

/// Bytes under absolute paths with '/' between their parts. Safe to share between threads. A write makes the folders
/// that it needs and is durable when it returns. A failure is a kStorage error that names the path.
class Store {
 public:
  virtual ~Store() = default;

  /// How its paths start: the URL of a bucket, or nothing for the local disk.
  virtual std::string_view root() const { return {}; }
  bool IsOneLake() const { return root().ends_with(".fabric.microsoft.com"); }

  /// Those of a folder's direct children that are in `range`, in order of name; none if it does not exist.
  virtual std::vector<Entry> List(const std::string& folder, const NameRange& range) = 0;
  virtual std::optional<FileStatus> Stat(const std::string& path) = 0;
  /// Empty if there is no such file.
  virtual std::optional<std::string> Read(const std::string& path) = 0;
  /// As Read, but at most `size` bytes from `offset`.
  virtual std::optional<std::string> ReadRange(const std::string& path, int64_t offset, int64_t size) = 0;

  // These save requests to a remote store, and are the plain operations on the local disk.
  /// As Stat, but the answer may come from a listing of a moment ago.
  virtual bool HasFolder(const std::string& path) { return Stat(path).value_or(FileStatus()).is_folder; }
  /// The same, but false wherever the answer would cost a request.
  virtual bool KnowsFolder(const std::string& path) { return HasFolder(path); }
  /// As List, for files that are written once. Until the next such listing of the folder, Stat and Read answer for
  /// these files from the listing and from copies on this machine.
  virtual std::vector<Entry> ListUnchanging(const std::string& folder, const NameRange& range) {
    return List(folder, range);
  }
  /// A note on a path that later processes on this machine may find. The local disk keeps none.
  virtual void Remember(const std::string& /*path*/, std::string_view /*note*/) {}
  virtual std::optional<std::string> Recall(const std::string& /*path*/) { return std::nullopt; }
  /// The local path of a file that is written once. Throws kPathNotFound if it must be fetched and is gone.
  virtual std::string LocalCopy(const std::string& path) { return path; }

  /// Whether a folder is a shortcut of OneLake. It looks like any other folder, but what it holds is stored elsewhere.
  virtual bool IsShortcut(const std::string& /*folder*/) { return false; }
  /// How many of this process's requests have timed out. Each of them may still take effect.
  virtual int64_t CountUnansweredRequests() const { return 0; }

  /// These two copy a file, to the local disk or within the store. False if there is no such file.
  [[nodiscard]] virtual bool Fetch(const std::string& path, const std::string& local_path) = 0;
  virtual bool Copy(const std::string& from, const std::string& to) = 0;

  /// Atomic, and never overwrites. After kUnknown, read the file back before trying again. After an error, a file that
  /// is not there will not appear later.
  [[nodiscard]] virtual PutOutcome PutIfAbsent(const std::string& path, std::string_view bytes) = 0;
  /// Atomic: a reader sees the old content or the new.
  virtual void Replace(const std::string& path, std::string_view bytes) = 0;
  /// For a file with a name of its own, which nobody reads until a commit names it. It need not be atomic, so a crash
  /// leaves no hidden draft of it, which a vacuum would not find.
  virtual void PutNew(const std::string& path, std::string_view bytes) { Replace(path, bytes); }
  /// Gives one of the lake's documents in Files/_mlv the content `after`, but only if it has the content `before`.
  /// Empty stands for no file. On the local disk the caller holds a lock. In a cloud, where a lock can be lost, the
  /// store itself tests the condition.
  [[nodiscard]] virtual bool ReplaceIf(const std::string& path, const std::optional<std::string>& before,
                                       const std::optional<std::string>& after) = 0;
  virtual void CreateFolder(const std::string& folder) = 0;
  /// Moves finished local files, which a query engine wrote, to their paths in the store. Each move is atomic.
  virtual void Publish(std::span<const Move> moves) = 0;

  /// Deletes a file, or a folder if it is empty. A missing one is no error.
  virtual void Delete(const std::string& path) = 0;
  /// The same for what is known not to be a folder, which saves a request.
  virtual void DeleteFile(const std::string& path) { Delete(path); }
  /// Deletes a folder with all that it holds. Not atomic, and does not follow links.
  virtual void DeleteFolder(const std::string& folder) = 0;
  /// Moves a file or folder. False, with nothing changed, if `to` exists. In a cloud it is not atomic.
  [[nodiscard]] virtual bool Rename(const std::string& from, const std::string& to) = 0;

  /// Locks a folder or file; where there is neither, it makes an empty file. Null only after kGiveUp.
  [[nodiscard]] virtual std::unique_ptr<Lock> Acquire(const std::string& path, LockWait wait) = 0;
  /// Locks a folder without making anything. Null if the folder does not exist, and after kGiveUp. A cloud has no
  /// such locks: there, this excludes nobody, and kGiveUp always gives up. See delta/notices.h.
  [[nodiscard]] virtual std::unique_ptr<Lock> AcquireExisting(const std::string& folder, LockWait wait) = 0;
};

}  // namespace mlv::storage
