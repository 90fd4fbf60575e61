#include "storage/local_store.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <limits>
#include <set>
#include <system_error>

#include "base/calendar.h"
#include "base/error_code.h"
#include "base/uuid.h"
#include "storage/bucket_mounts.h"

namespace mlv::storage {
namespace {

constexpr mode_t kFileMode = 0666;
constexpr mode_t kFolderMode = 0777;

[[noreturn]] void ThrowSystem(std::string_view verb, const std::string& path, int number = errno) {
  throw Error(ErrorCode::kStorage,
              fmt::format("cannot {} {}: {}", verb, path, std::generic_category().message(number)));
}

bool MeansAbsent(int number) { return number == ENOENT || number == ENOTDIR; }

std::string FolderOf(const std::string& path) { return std::filesystem::path(path).parent_path(); }

// An open file descriptor. It also serves as a Lock, since closing it releases its flock.
class Descriptor final : public Lock {
 public:
  Descriptor(const std::string& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, kFileMode)) {}
  ~Descriptor() override {
    if (is_open()) ::close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

void SyncOpened(const Descriptor& file, const std::string& path) {
  // EINVAL: the file system has no way to sync a folder.
  if (!file.is_open() || (::fsync(file.number()) != 0 && errno != EINVAL)) ThrowSystem("sync", path);
}

void SyncPath(const std::string& path) { SyncOpened(Descriptor(path, O_RDONLY), path); }

// A writer that gives up deletes the empty folders that it leaves, so one may vanish between any two of these steps.
void MakeFolders(const std::string& folder) {
  constexpr int kAttempts = 10;
  std::error_code ignored;
  if (std::filesystem::is_directory(folder, ignored)) return;
  const std::string parent = FolderOf(folder);
  for (int attempt = 1;; ++attempt) {
    if (parent != folder) MakeFolders(parent);
    int number = ::mkdir(folder.c_str(), kFolderMode) == 0 ? 0 : errno;
    if (number == 0 || std::filesystem::is_directory(folder, ignored)) {
      const Descriptor above(parent, O_RDONLY);
      if (above.is_open() || errno != ENOENT) {
        SyncOpened(above, parent);
        return;
      }
      number = ENOENT;
    }
    if ((number != ENOENT && number != EEXIST) || attempt == kAttempts)
      ThrowSystem("create the folder", folder, number);
  }
}

// Returns false, with errno set, if nothing was moved.
bool RenameWithoutReplacing(const std::string& from, const std::string& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  if (errno != EINVAL && errno != ENOSYS) return false;
  // NFS and some others lack the flag. A link never replaces, and a folder replaces only an empty one.
  std::error_code ignored;
  if (std::filesystem::is_directory(from, ignored)) return ::rename(from.c_str(), to.c_str()) == 0;
  if (::link(from.c_str(), to.c_str()) != 0) return false;
  ::unlink(from.c_str());
  return true;
}

/// Syncs the file, but not its folder. An error names `destination`.
void WriteNewFile(const std::string& path, std::string_view bytes, const std::string& destination) {
  MakeFolders(FolderOf(path));
  const Descriptor file(path, O_WRONLY | O_CREAT | O_EXCL);
  if (!file.is_open()) ThrowSystem("write", destination);
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.number(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) ThrowSystem("write", destination);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  // The kernel's own stamp lags by up to a tick, which would date a commit before the statement that made it.
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  const std::array times{now, now};
  ::futimens(file.number(), times.data());
  if (::fsync(file.number()) != 0) ThrowSystem("write", destination);
}

// A hidden temporary file beside `destination`, which is written and synced before it is renamed into place.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& destination)
      : path_(fmt::format("{}/.{}.tmp", FolderOf(destination), NewUuid())) {}
  ~TemporaryFile() { ::unlink(path_.c_str()); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

bool TakeLock(const Descriptor& file, const std::string& path, LockWait wait) {
  const int kind = wait == LockWait::kShare ? LOCK_SH : LOCK_EX;
  while (::flock(file.number(), wait == LockWait::kGiveUp ? kind | LOCK_NB : kind) != 0) {
    if (errno == EWOULDBLOCK) return false;
    if (errno != EINTR) ThrowSystem("lock", path);
  }
  return true;
}

// The holder of a lock may delete its file, and a lock on a deleted file excludes nobody.
bool IsStillAt(const Descriptor& file, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.number(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino &&
         opened.st_dev == named.st_dev;
}

struct CloseFolder {
  void operator()(DIR* stream) const { ::closedir(stream); }
};

// Returns null at the end. An error must not pass for the end: a short listing of a log is an old version of its table.
const dirent* NextItem(DIR* stream, const std::string& folder) {
  errno = 0;
  const dirent* item = ::readdir(stream);
  if (item == nullptr && errno != 0 && !MeansAbsent(errno)) ThrowSystem("list", folder);
  return item;
}

Entry ToEntry(const std::string& folder, std::string_view name, unsigned char type) {
  Entry entry{.name = std::string(name), .is_folder = type == DT_DIR};
  if (type == DT_LNK || type == DT_UNKNOWN) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::error_code ignored;
    entry.is_folder = std::filesystem::is_directory(path, ignored);
    entry.is_link = std::filesystem::is_symlink(path, ignored);
  }
  return entry;
}

class LocalStore final : public Store {
 public:
  // Not std::filesystem, which would build a path for each of a log's many thousand entries.
  std::vector<Entry> List(const std::string& folder, const NameRange& range) override {
    const std::unique_ptr<DIR, CloseFolder> stream(::opendir(folder.c_str()));
    if (!stream) {
      if (MeansAbsent(errno)) return {};
      ThrowSystem("list", folder);
    }
    std::vector<Entry> entries;
    while (const dirent* item = NextItem(stream.get(), folder)) {
      const std::string_view name = &item->d_name[0];
      if (name == "." || name == ".." || !range.Contains(name)) continue;
      entries.push_back(ToEntry(folder, name, item->d_type));
    }
    std::ranges::sort(entries, {}, &Entry::name);
    return entries;
  }

  std::optional<FileStatus> Stat(const std::string& path) override {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
      if (MeansAbsent(errno)) return std::nullopt;
      ThrowSystem("read", path);
    }
    const auto micros = [](const timespec& time) { return (time.tv_sec * kMicrosPerSecond) + (time.tv_nsec / 1000); };
    return FileStatus{.is_folder = S_ISDIR(status.st_mode),
                      .size = status.st_size,
                      .modified_micros = micros(status.st_mtim),
                      .changed_micros = micros(status.st_ctim)};
  }

  std::optional<std::string> Read(const std::string& path) override {
    return ReadRange(path, 0, std::numeric_limits<int64_t>::max());
  }

  std::optional<std::string> ReadRange(const std::string& path, int64_t offset, int64_t size) override {
    const Descriptor file(path, O_RDONLY);
    if (!file.is_open()) {
      if (MeansAbsent(errno)) return std::nullopt;
      ThrowSystem("read", path);
    }
    std::string bytes;
    std::array<char, 16384> buffer{};
    while (true) {
      const size_t wanted = std::min(buffer.size(), static_cast<size_t>(size) - bytes.size());
      const ssize_t count = ::pread(file.number(), buffer.data(), wanted, offset + std::ssize(bytes));
      if (count == 0) return bytes;
      if (count < 0 && errno != EINTR) ThrowSystem("read", path);
      if (count > 0) bytes.append(buffer.data(), static_cast<size_t>(count));
    }
  }

  PutOutcome PutIfAbsent(const std::string& path, std::string_view bytes) override {
    RefuseBucketMount(path);
    const TemporaryFile temporary(path);
    WriteNewFile(temporary.path(), bytes, path);
    if (!RenameWithoutReplacing(temporary.path(), path)) {
      if (errno == EEXIST) return PutOutcome::kTaken;
      ThrowSystem("write", path);
    }
    SyncPath(FolderOf(path));
    return PutOutcome::kWritten;
  }

  void Replace(const std::string& path, std::string_view bytes) override {
    const TemporaryFile temporary(path);
    WriteNewFile(temporary.path(), bytes, path);
    if (::rename(temporary.path().c_str(), path.c_str()) != 0) ThrowSystem("write", path);
    SyncPath(FolderOf(path));
  }

  void PutNew(const std::string& path, std::string_view bytes) override try {
    WriteNewFile(path, bytes, path);
    SyncPath(FolderOf(path));
  } catch (const Error&) {
    ::unlink(path.c_str());
    throw;
  }

  bool ReplaceIf(const std::string& path, const std::optional<std::string>& before,
                 const std::optional<std::string>& after) override {
    RefuseBucketMount(path);
    if (Read(path) != before) return false;
    after ? Replace(path, *after) : Delete(path);
    return true;
  }

  void CreateFolder(const std::string& folder) override { MakeFolders(folder); }

  void Publish(std::span<const Move> moves) override {
    std::set<std::string> folders;
    for (const Move& move : moves) {
      SyncPath(move.from);
      if (folders.insert(FolderOf(move.to)).second) MakeFolders(FolderOf(move.to));
      if (::rename(move.from.c_str(), move.to.c_str()) != 0) ThrowSystem("write", move.to);
    }
    for (const std::string& folder : folders) SyncPath(folder);
  }

  void Delete(const std::string& path) override {
    // std::remove would take away a link to a folder, however full the folder is.
    std::error_code ignored;
    const int result = std::filesystem::is_directory(path, ignored) ? ::rmdir(path.c_str()) : ::unlink(path.c_str());
    if (result != 0 && !MeansAbsent(errno) && errno != ENOTEMPTY) ThrowSystem("delete", path);
  }

  void DeleteFolder(const std::string& folder) override {
    std::error_code error;
    std::filesystem::remove_all(folder, error);
    if (error && !MeansAbsent(error.value())) ThrowSystem("delete", folder, error.value());
  }

  bool Rename(const std::string& from, const std::string& to) override {
    RefuseBucketMount(to);
    MakeFolders(FolderOf(to));
    if (!RenameWithoutReplacing(from, to)) {
      if (errno == EEXIST || errno == ENOTEMPTY) return false;
      ThrowSystem("move", from);
    }
    SyncPath(FolderOf(to));
    if (FolderOf(from) != FolderOf(to)) SyncPath(FolderOf(from));
    return true;
  }

  bool Fetch(const std::string& path, const std::string& local_path) override { return Copy(path, local_path); }

  bool Copy(const std::string& from, const std::string& to) override {
    const std::optional<std::string> bytes = Read(from);
    if (bytes) Replace(to, *bytes);
    return bytes.has_value();
  }

  std::unique_ptr<Lock> Acquire(const std::string& path, LockWait wait) override {
    // Whoever waits for a lock is about to write.
    if (wait != LockWait::kGiveUp) RefuseBucketMount(path);
    while (true) {
      MakeFolders(FolderOf(path));
      auto file = std::make_unique<Descriptor>(path, O_RDONLY);
      if (!file->is_open()) file = std::make_unique<Descriptor>(path, O_RDWR | O_CREAT);
      if (!file->is_open()) ThrowSystem("lock", path);
      if (!TakeLock(*file, path, wait)) return nullptr;
      if (IsStillAt(*file, path)) return file;
    }
  }

  std::unique_ptr<Lock> AcquireExisting(const std::string& folder, LockWait wait) override {
    while (true) {
      auto file = std::make_unique<Descriptor>(folder, O_RDONLY | O_DIRECTORY);
      if (!file->is_open()) {
        if (MeansAbsent(errno)) return nullptr;
        ThrowSystem("lock", folder);
      }
      if (!TakeLock(*file, folder, wait)) return nullptr;
      if (IsStillAt(*file, folder)) return file;
    }
  }
};

}  // namespace

std::shared_ptr<Store> LocalDisk() {
  static const auto kStore = std::make_shared<LocalStore>();
  return kStore;
}

}  // namespace mlv::storage
