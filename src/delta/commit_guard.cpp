#include "delta/commit_guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/parallel.h"
#include "delta/conflicts.h"
#include "delta/deletion_vectors.h"
#include "delta/log_files.h"
#include "delta/paths.h"

namespace mlv::delta {
namespace {

std::unique_ptr<storage::Lock> LockLog(const storage::Place& table, Work work) {
  const storage::Place folder = LogFolder(table);
  std::unique_ptr<storage::Lock> lock = folder.LockFolder();
  while (!lock && work == Work::kCreate) {
    folder.CreateFolder();
    lock = folder.LockFolder();
  }
  return lock;
}

// `notices` must be listed before the log, because a process that clears a log takes its notice down last.
Version FirstVersionAfter(const std::vector<Notice>& notices, std::optional<Version> last) {
  Version first = last.value_or(-1) + 1;
  for (const Notice& notice : notices) {
    if (notice.work == Work::kClear) first = std::max(first, notice.version);
  }
  return first;
}

// Whether the version before a commit is still what its writer saw: the entry `seen`, or else only a checkpoint.
bool StillHasVersion(const storage::Place& table, Version version, const std::optional<storage::FileStatus>& seen) {
  const LogListing listing = ListLog(table, version);
  if (seen) return CommitFile(table, version).Stat() == seen;
  return std::ranges::count(listing.checkpoints, version, &CheckpointFiles::version) > 0;
}

}  // namespace

std::vector<storage::Place> FilesNeededBy(const storage::Place& table, const Actions& actions) {
  std::vector<storage::Place> files;
  for (const AddFile& file : actions.adds) {
    files.push_back(ResolvePath(table, file.path));
    if (const auto vector = VectorPath(table, file.deletion_vector)) files.push_back(ResolvePath(table, *vector));
  }
  for (const ChangeDataFile& file : actions.change_files) files.push_back(ResolvePath(table, file.path));
  return files;
}

bool AllExist(const std::vector<storage::Place>& files) {
  std::atomic<bool> exist = true;
  ForEachInParallel(files.size(), files.empty() ? 1 : files.front().parallelism(), [&](size_t index) {
    if (exist && !files[index].Exists()) exist = false;
  });
  return exist;
}

bool AreFilesSafe(const std::vector<storage::Place>& files, const PostedNotice& notice) {
  return notice.Unlisted(files, {Work::kDelete, Work::kClear}).size() == files.size() && AllExist(files);
}

Version FirstFreeVersion(const storage::Place& table) {
  if (table.IsLocal()) return 0;
  const std::vector<Notice> notices = ListNotices(table);
  return FirstVersionAfter(notices, ListLog(table).LastVersion());
}

CommitGuard::CommitGuard(Log log, Work work, Version version, std::vector<storage::Place> files)
    : log_(std::move(log)),
      work_(work),
      version_(version),
      files_(std::move(files)),
      lock_(LockLog(log_.location(), work)),
      notice_(log_.location(), work, version, files_) {}

std::optional<Conflict> CommitGuard::Check() const {
  if (!lock_) return TableGone(log_.location());
  if (auto conflict = work_ == Work::kCreate ? CheckFolderOfNewTable() : std::nullopt) return conflict;
  if (AreFilesSafe(files_, notice_)) return std::nullopt;
  return Conflict{.kind = ConflictKind::kTableGone,
                  .message = fmt::format("a file that the commit needs was deleted meanwhile, because the table at {} "
                                         "was vacuumed, dropped or moved",
                                         log_.location().path())};
}

std::optional<Conflict> CommitGuard::CheckFolderOfNewTable() const {
  const storage::Place& table = log_.location();
  const auto taken = [](std::string message) {
    return Conflict{.kind = ConflictKind::kTableExists, .message = std::move(message)};
  };
  const std::optional<Version> last = ListLog(table).LastVersion();
  if (last && !EndsInTombstone(table, *last)) return taken("there is already a table at " + table.path());
  if (table.IsLocal()) {
    if (last) DeleteLog(table, *last);
    return std::nullopt;
  }
  if (FirstVersionAfter(notice_.others(), last) != version_) return TableGone(table);
  // Put-if-absent decides only between writers that start at the same version.
  for (const Notice& other : notice_.others()) {
    const bool starts_elsewhere =
        other.work == Work::kCreate && other.version > last.value_or(-1) && other.version != version_;
    if (starts_elsewhere || (other.work == Work::kMoveIn && !last)) return taken(DescribeWorkInTheWay(other));
  }
  return std::nullopt;
}

storage::PutOutcome CommitGuard::Put(Version version, std::string_view text) const {
  const storage::Place& table = log_.location();
  const bool must_confirm = !table.IsLocal() && work_ == Work::kCommit;
  const auto previous = must_confirm ? CommitFile(table, version - 1).Stat() : std::nullopt;
  const storage::PutOutcome outcome = PutCommit(table, version, text);
  if (outcome != storage::PutOutcome::kWritten || !must_confirm) return outcome;
  // A put that is very late also succeeds where the log has been cleaned up since, or deleted by another program. No
  // reader looks there.
  return StillHasVersion(table, version - 1, previous) ? outcome : storage::PutOutcome::kUnknown;
}

}  // namespace mlv::delta
