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
  /// The time of the last modification. 0 for a folder in a cloud.
  int64_t modified_micros = 0;
  /// The ctime, which advances with any change, even one that resets the modification time.
  int64_t changed_micros = 0;
  /// The ETag in a cloud. It identifies the content there, since `changed_micros` is only the modification time.
  std::string tag;

  bool operator==(const FileStatus&) const = default;
};

/// A file or folder in a listing.
struct Entry {
  std::string name;
  /// Whether the entry is a folder, or a symbolic link to one.
  bool is_folder = false;
  bool is_link = false;
  /// The file's status, if the listing provides it.
  std::optional<FileStatus> status;
};

/// The names from `first` (inclusive) to `end` (exclusive). An empty `end` sets no limit.
struct NameRange {
  std::string first;
  std::string end;

  bool Contains(std::string_view name) const { return name >= first && (end.empty() || name < end); }
};

inline NameRange NamesStartingWith(const std::string& prefix) { return {.first = prefix, .end = prefix + '\xFF'}; }

struct Move {
  std::string from;
  std::string to;
};

/// The result of a conditional write. kTaken: another writer came first. kUnknown: the store did not answer.
enum class PutOutcome : uint8_t { kWritten, kTaken, kUnknown };

/// A lock that is held until it is destroyed or its process ends. It excludes other threads as well as other processes.
class Lock {
 public:
  virtual ~Lock() = default;
  /// Whether the lock is still held. In a cloud, it is lost if its lease cannot be renewed in time.
  virtual bool IsHeld() const { return true; }
};

/// How to take a lock. kWait blocks and kGiveUp does not. kFirst is like kWait, but saves a request if the lock has
/// never been taken. kShare takes a shared lock, and exclusive holders of such a lock must use kWaitForSharers.
enum class LockWait : uint8_t { kWait, kFirst, kGiveUp, kShare, kWaitForSharers };

/// The number of concurrent requests for work that sends many to a remote store.
inline constexpr size_t kRequestsAtOnce = 16;

/// Files on the local disk or in a bucket, named by absolute paths with '/' as the separator. Thread-safe. A write
/// creates the folders that it needs and is durable when it returns. A failure is a kStorage error that names the path.
class Store {
 public:
  virtual ~Store() = default;

  /// Returns the prefix of all the store's paths: the URL of a bucket, or "" for the local disk.
  virtual std::string_view root() const { return {}; }
  bool IsOneLake() const { return root().ends_with(".fabric.microsoft.com"); }

  /// Returns a folder's direct children whose names are in `range`, sorted by name. A missing folder has none.
  virtual std::vector<Entry> List(const std::string& folder, const NameRange& range) = 0;
  virtual std::optional<FileStatus> Stat(const std::string& path) = 0;
  /// Returns a file's content, or nothing if it does not exist.
  virtual std::optional<std::string> Read(const std::string& path) = 0;
  /// Like Read, but returns at most `size` bytes, starting at `offset`.
  virtual std::optional<std::string> ReadRange(const std::string& path, int64_t offset, int64_t size) = 0;

  // The next group of functions saves requests to a remote store. On the local disk they are the plain operations.

  /// Whether `path` is a folder. Unlike Stat, this may answer from a recent listing.
  virtual bool HasFolder(const std::string& path) { return Stat(path).value_or(FileStatus()).is_folder; }
  /// Like HasFolder, but returns false whenever the answer would cost a request.
  virtual bool KnowsFolder(const std::string& path) { return HasFolder(path); }
  /// Like List, for files that are never rewritten. Until the next such listing of the folder, Stat and Read answer for
  /// these files from the listing and from the local cache.
  virtual std::vector<Entry> ListImmutable(const std::string& folder, const NameRange& range) {
    return List(folder, range);
  }
  /// Caches a note about a path, which later processes on this machine may Recall. The local disk keeps none.
  virtual void Remember(const std::string& /*path*/, std::string_view /*note*/) {}
  virtual std::optional<std::string> Recall(const std::string& /*path*/) { return std::nullopt; }
  /// Returns a local path for an immutable file. Throws kPathNotFound if the file must be downloaded and is gone.
  virtual std::string LocalCopy(const std::string& path) { return path; }

  /// Whether a folder is a shortcut of OneLake. It looks like any other folder, but what it holds is stored elsewhere.
  virtual bool IsShortcut(const std::string& /*folder*/) { return false; }
  /// Returns how many of this process's requests have timed out. Each of them may still take effect.
  virtual int64_t CountUnansweredRequests() const { return 0; }

  /// Fetch copies a file to the local disk, and Copy within the store. Both return false if the file does not exist.
  [[nodiscard]] virtual bool Fetch(const std::string& path, const std::string& local_path) = 0;
  virtual bool Copy(const std::string& from, const std::string& to) = 0;

  /// Creates a file atomically, and never overwrites. After kUnknown, read the file back before trying again. After an
  /// exception, a file that is not there will not appear later.
  [[nodiscard]] virtual PutOutcome PutIfAbsent(const std::string& path, std::string_view bytes) = 0;
  /// Writes a file atomically: a reader sees either the old content or the new.
  virtual void Replace(const std::string& path, std::string_view bytes) = 0;
  /// Writes a uniquely named file that nobody reads until a commit names it. The write need not be atomic, so a crash
  /// leaves no hidden temporary file, which a vacuum would miss.
  virtual void PutNew(const std::string& path, std::string_view bytes) { Replace(path, bytes); }
  /// A compare-and-swap for the lake's documents in Files/_mlv: writes `after` only if the content is `before`, where
  /// nullopt means no file. On the local disk the caller must hold a lock. In a cloud, where a lock can be lost, the
  /// store itself tests the condition.
  [[nodiscard]] virtual bool ReplaceIf(const std::string& path, const std::optional<std::string>& before,
                                       const std::optional<std::string>& after) = 0;
  virtual void CreateFolder(const std::string& folder) = 0;
  /// Moves finished local files, which a query engine wrote, to their paths in the store. Each move is atomic.
  virtual void Publish(std::span<const Move> moves) = 0;

  /// Deletes a file, or a folder if it is empty. A missing one is no error.
  virtual void Delete(const std::string& path) = 0;
  /// Like Delete, for a path that is known not to be a folder. This saves a request.
  virtual void DeleteFile(const std::string& path) { Delete(path); }
  /// Deletes a folder with all that it holds. Not atomic, and does not follow links.
  virtual void DeleteFolder(const std::string& folder) = 0;
  /// Moves a file or folder. Returns false, and changes nothing, if `to` exists. In a cloud it is not atomic.
  [[nodiscard]] virtual bool Rename(const std::string& from, const std::string& to) = 0;

  /// Locks a folder or file, and creates an empty file if the path does not exist. Only kGiveUp can return null.
  [[nodiscard]] virtual std::unique_ptr<Lock> Acquire(const std::string& path, LockWait wait) = 0;
  /// Locks a folder without creating anything. Returns null if the folder does not exist, or if kGiveUp gave up. A
  /// cloud has no such locks: there the lock excludes nobody, and kGiveUp always returns null. See delta/notices.h.
  [[nodiscard]] virtual std::unique_ptr<Lock> AcquireExisting(const std::string& folder, LockWait wait) = 0;
};

}  // namespace mlv::storage
