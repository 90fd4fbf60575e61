#include "delta/move.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <vector>

#include "base/error_code.h"
#include "base/parallel.h"
#include "base/text.h"
#include "delta/drop.h"
#include "delta/log_files.h"
#include "delta/notices.h"
#include "delta/staging_folder.h"

namespace mlv::delta {
namespace {

/// The sizes of files, by their paths from some folder.
using FileSizes = std::map<std::string, int64_t>;
/// A filter on the names of a folder's direct children.
using NameFilter = std::function<bool(const std::string&)>;

void ListSizes(const storage::Place& folder, const std::string& prefix, const NameFilter& is_wanted, FileSizes& sizes) {
  for (const storage::Entry& entry : folder.List()) {
    if (prefix.empty() && !is_wanted(entry.name)) continue;
    if (entry.is_folder) {
      ListSizes(folder.Child(entry.name), prefix + entry.name + '/', is_wanted, sizes);
    } else {
      sizes[prefix + entry.name] = entry.status.value().size;
    }
  }
}

// A copy that was interrupted can be empty, so a file's name alone does not show that it was copied.
std::vector<std::string> FindUncopied(const FileSizes& originals, const storage::Place& to,
                                      const NameFilter& is_wanted) {
  FileSizes copies;
  ListSizes(to, "", is_wanted, copies);
  std::vector<std::string> paths;
  for (const auto& [path, size] : originals) {
    if (const auto copy = copies.find(path); copy == copies.end() || copy->second != size) paths.push_back(path);
  }
  return paths;
}

/// Copies the files that `to` lacks. Returns false if one is still incomplete, as when a clean-up deleted the original.
bool CopyFiles(const storage::Place& from, const storage::Place& to, const NameFilter& is_wanted) {
  FileSizes originals;
  ListSizes(from, "", is_wanted, originals);
  if (originals.empty()) return true;
  const std::vector<std::string> paths = FindUncopied(originals, to, is_wanted);
  ForEachInParallel(paths.size(), from.parallelism(), [&](size_t index) {
    from.store().Copy(from.Child(paths[index]).path(), to.Child(paths[index]).path());
  });
  return paths.empty() || FindUncopied(originals, to, is_wanted).empty();
}

enum class CopyOutcome : uint8_t { kCopied, kIncomplete, kOtherTable };

// A commit is never overwritten, since the target may have got commits of its own.
CopyOutcome CopyCommit(const storage::Place& from, const storage::Place& to, Version version) {
  const std::optional<std::string> text = CommitFile(from, version).Read();
  if (!text) return CopyOutcome::kIncomplete;
  const storage::PutOutcome outcome = PutCommit(to, version, *text);
  if (outcome == storage::PutOutcome::kUnknown) ThrowUnknownOutcome(to, version);
  return outcome == storage::PutOutcome::kWritten ? CopyOutcome::kCopied : CopyOutcome::kOtherTable;
}

CopyOutcome CopyCommits(const storage::Place& from, const storage::Place& to, Version last) {
  const LogListing copied = ListLog(to);
  std::vector<Version> missing;
  for (const Version version : ListLog(from).commits) {
    if (version <= last && !std::ranges::binary_search(copied.commits, version)) missing.push_back(version);
  }
  // An empty log gets its last commit first, so that no reader takes an earlier version for the table. Commits that
  // the table has got during the move follow in order.
  const Version first_in_order = copied.LastVersion().value_or(last - 1) + 1;
  const auto in_order = std::ranges::lower_bound(missing, first_in_order);
  for (auto version = in_order; version != missing.end(); ++version) {
    if (const CopyOutcome outcome = CopyCommit(from, to, *version); outcome != CopyOutcome::kCopied) return outcome;
  }
  std::atomic<CopyOutcome> result = CopyOutcome::kCopied;
  ForEachInParallel(static_cast<size_t>(in_order - missing.begin()), from.parallelism(), [&](size_t index) {
    if (const CopyOutcome outcome = CopyCommit(from, to, missing[index]); outcome != CopyOutcome::kCopied)
      result = outcome;
  });
  return result;
}

// The log goes last, so that the copy is no table before it has all of its files.
CopyOutcome CopyTable(const storage::Place& from, const storage::Place& to, Version version) {
  const auto is_data = [&](const std::string& name) {
    return name != LogFolder(from).name() && !IsNoticeName(name) && !IsStagingName(name) && !name.ends_with(".tmp");
  };
  if (!CopyFiles(from, to, is_data)) return CopyOutcome::kIncomplete;
  if (const CopyOutcome outcome = CopyCommits(from, to, version); outcome != CopyOutcome::kCopied) return outcome;
  const auto is_checkpoint = [&](const std::string& name) {
    return name == "_sidecars" || (name.find(".checkpoint.") != std::string::npos && IsDigit(name.front()) &&
                                   name < VersionPrefix(version + 1));
  };
  return CopyFiles(LogFolder(from), LogFolder(to), is_checkpoint) ? CopyOutcome::kCopied : CopyOutcome::kIncomplete;
}

/// Whether the target is free for the table, or has a part of its history from an earlier attempt.
bool CanTake(const storage::Place& to, const PostedNotice& notice, const storage::Place& from, const TableHead& head) {
  if (const std::optional<Version> last = ListLog(to).LastVersion()) {
    const Version shared = std::min(*last, head.version);
    return !EndsInTombstone(to, *last) && CommitFile(to, shared).Read() == CommitFile(from, shared).Read();
  }
  // With no log to commit to, a process that is about to commit will give up.
  return std::ranges::all_of(notice.others(), [&](const Notice& other) {
    if (other.work != Work::kMoveIn) return other.work == Work::kCommit;
    const std::set<std::string> ids = other.ReadLines();
    return ids.empty() || ids.contains(head.id);
  });
}

/// Copies the table and drops the original. Returns false if something is in the way. The tombstone directly follows
/// the last version that was copied, so no commit is left behind.
bool CopyAndEnd(const Log& from, const storage::Place& to, const std::string& id,
                const std::function<bool()>& is_still_wanted) {
  constexpr int kMostIncompleteCopies = 5;
  const PostedNotice at_source(from.location(), Work::kCommit);
  const PostedNotice at_target(to, Work::kMoveIn, 0, {id});
  if (!is_still_wanted()) return true;
  int incomplete_copies = 0;
  for (auto head = ReadHead(from); head && head->id == id; head = ReadHead(from)) {
    if (!CanTake(to, at_target, from.location(), *head)) return false;
    const CopyOutcome outcome = CopyTable(from.location(), to, head->version);
    if (outcome == CopyOutcome::kOtherTable) return false;
    if (outcome == CopyOutcome::kCopied) {
      TryPutTombstone(from, *head);
    } else if (++incomplete_copies == kMostIncompleteCopies) {
      throw Error(ErrorCode::kStorage, fmt::format("cannot copy {} to {}: the copies keep differing from the originals",
                                                   from.location().path(), to.path()));
    }
  }
  return true;
}

MoveOutcome LookAtTarget(const Log& from, const storage::Place& to, const std::string& id) {
  return HasTable(Log(to, from.database()), id) ? MoveOutcome::kMoved : MoveOutcome::kGone;
}

MoveOutcome RenameFolder(const Log& from, const storage::Place& to, const std::string& id) {
  // Waits for a commit that is under way, which would otherwise start a new log in the old place.
  const auto lock = LogFolder(from.location()).LockFolder();
  if (!lock || !HasTable(from, id)) return LookAtTarget(from, to, id);
  return from.location().RenameTo(to) ? MoveOutcome::kMoved : MoveOutcome::kInTheWay;
}

}  // namespace

MoveOutcome MoveTable(const Log& from, const storage::Place& to, const std::string& id,
                      const std::function<bool()>& is_still_wanted) {
  ClearDropped(to);
  if (to.IsLocal()) return RenameFolder(from, to, id);
  if (!CopyAndEnd(from, to, id, is_still_wanted)) return MoveOutcome::kInTheWay;
  const MoveOutcome outcome = LookAtTarget(from, to, id);
  ClearDropped(from.location());
  // The table may have been dropped from the target while this move's notice kept its log there.
  if (outcome == MoveOutcome::kGone) ClearDropped(to);
  return outcome;
}

}  // namespace mlv::delta
