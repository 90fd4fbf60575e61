#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>

#include "base/calendar.h"
#include "base/clock.h"
#include "delta/change_feed.h"
#include "delta/clean_up.h"
#include "delta/deletion_vectors.h"
#include "delta/features.h"
#include "delta/log_files.h"
#include "delta/notices.h"
#include "delta/paths.h"
#include "delta/properties.h"
#include "delta/staging_folder.h"

namespace mlv::delta {
namespace {

// Collects the data files, deletion vectors and change files that some actions refer to.
class NamedFiles {
 public:
  explicit NamedFiles(const storage::Place& table) : table_(&table) {}

  template <typename File>
  void Add(const File& file) {
    AddPath(file.path);
    if (const auto path = VectorPath(*table_, file.deletion_vector)) AddPath(*path);
  }

  void AddAll(const Actions& actions) {
    for (const AddFile& file : actions.adds) Add(file);
    for (const RemoveFile& file : actions.removes) Add(file);
    for (const ChangeDataFile& file : actions.change_files) AddPath(file.path);
  }

  /// Removes the collected files from `files`, and returns how many were removed.
  int64_t EraseFrom(std::vector<storage::Place>& files) const {
    return std::erase_if(files, [&](const storage::Place& file) {
      return paths_.contains(file.path()) || names_.contains(file.name());
    });
  }

 private:
  // A path that is absolute or roundabout may reach a file of the table through a link or another mount, so it
  // protects every file of its name.
  void AddPath(const std::string& uri) {
    const std::string path = FileKey(*table_, uri, std::nullopt);
    const std::string inside = table_->path() + '/';
    const size_t start = table_->path().size();
    if (path.starts_with(inside) && path.find("/.", start) == std::string::npos &&
        path.find("//", start) == std::string::npos) {
      paths_.insert(path);
    } else {
      names_.insert(path.substr(path.rfind('/') + 1));
    }
  }

  const storage::Place* table_;
  std::unordered_set<std::string> paths_;
  std::unordered_set<std::string> names_;
};

int64_t ModifiedMicros(const storage::Place& file) {
  return file.Stat().value_or(storage::FileStatus()).modified_micros;
}

bool IsHidden(const storage::Entry& entry) {
  // A partition column's name may start with an underscore.
  if (entry.is_folder && (entry.name == kChangeDataFolder || entry.name.find('=') != std::string::npos)) return false;
  return entry.name.starts_with('_') || entry.name.starts_with('.');
}

void ListVisibleFiles(const storage::Place& folder, std::vector<storage::Place>& files) {
  for (const storage::Entry& entry : folder.List()) {
    if (entry.is_link || IsHidden(entry)) continue;
    const storage::Place child = folder.Child(entry.name);
    if (!entry.is_folder) {
      files.push_back(child);
    } else if (!LogFolder(child).Exists()) {
      ListVisibleFiles(child, files);
    }
  }
}

// Empty folders must be erased too, because the name of a partition's folder is a value of its rows.
void DeleteEmptyFolders(const storage::Place& folder) {
  for (const storage::Entry& entry : folder.List()) {
    if (!entry.is_folder || entry.is_link || IsHidden(entry)) continue;
    DeleteEmptyFolders(folder.Child(entry.name));
    folder.Child(entry.name).Delete();
  }
}

// Collects the files of the commits from the snapshot's version backwards, while they are `wanted` and in the log.
NamedFiles FilesOfRecentCommits(const Snapshot& snapshot, const std::function<bool(const Commit&)>& wanted) {
  NamedFiles files(snapshot.location());
  for (Version version = snapshot.version(); version >= 0; --version) {
    const auto commit = ReadCommit(snapshot.location(), version);
    if (!commit || !wanted(*commit)) break;
    files.AddAll(commit->actions);
  }
  return files;
}

void KeepRetainedFiles(const Snapshot& snapshot, int64_t cutoff, std::vector<storage::Place>& files) {
  // A time in the future comes from a wrong clock. What it dates has happened by the latest commit.
  const auto is_recent = [&, future = NowMillis() + (kMicrosPerHour / kMicrosPerMilli)](int64_t millis) {
    return (millis > future ? snapshot.timestamp() : millis) > cutoff;
  };
  NamedFiles retained(snapshot.location());
  for (const AddFile& file : snapshot.files()) retained.Add(file);
  for (const RemoveFile& file : snapshot.Tombstones()) {
    if (is_recent(file.deletion_timestamp)) retained.Add(file);
  }
  retained.EraseFrom(files);
  std::erase_if(files, [&](const storage::Place& file) {
    const auto status = file.Stat();
    return !status || is_recent(status->modified_micros / kMicrosPerMilli);
  });
  // Checkpoints forget removals that are older than the table's own retention.
  if (!files.empty() && cutoff < snapshot.timestamp() - TombstoneRetention(snapshot.metadata())) {
    FilesOfRecentCommits(snapshot, [&](const Commit& commit) { return commit.timestamp > cutoff; }).EraseFrom(files);
  }
}

// In a cloud no lock keeps commits out, so one may have brought a file back since `seen`, or be about to.
void KeepFilesOfLaterCommits(const Log& log, const SnapshotPtr& seen, const PostedNotice& notice, int64_t cutoff,
                             std::vector<storage::Place>& files) {
  files = notice.Unlisted(std::move(files), {Work::kCommit, Work::kCreate});
  const SnapshotPtr latest = log.Latest(seen);
  if (!latest || latest->metadata().id != seen->metadata().id) {
    files.clear();
  } else if (latest != seen) {
    KeepRetainedFiles(*latest, cutoff, files);
  }
}

}  // namespace

VacuumResult Vacuum(const Log& log, const Retention& retention, VacuumMode mode) {
  const storage::Place& table = log.location();
  VacuumResult result;
  ListVisibleFiles(table, result.files);
  // A commit of ours checks under this lock that its files are there, so none can name a file that is deleted here.
  const auto lock = LogFolder(table).LockFolder();
  const SnapshotPtr snapshot = lock ? log.Latest() : nullptr;
  if (!snapshot) return {};
  CheckWritable(snapshot->protocol(), table);
  KeepRetainedFiles(*snapshot, retention.cutoff, result.files);
  if (const auto needed = result.files.empty() ? std::nullopt : retention.oldest_needed()) {
    const auto is_later = [&](const Commit& commit) { return commit.version > *needed; };
    result.still_needed = FilesOfRecentCommits(*snapshot, is_later).EraseFrom(result.files);
  }
  if (mode == VacuumMode::kDryRun) return result;

  if (!result.files.empty()) {
    const PostedNotice notice(table, Work::kDelete, 0, result.files);
    if (!table.IsLocal()) KeepFilesOfLaterCommits(log, snapshot, notice, retention.cutoff, result.files);
    for (const storage::Place& file : result.files) {
      for (storage::Place place = file; place != table; place = place.Parent()) place.Delete();
    }
  }
  DeleteAbandonedStaging(table);
  return result;
}

std::vector<storage::Place> DeleteFilesBefore(const Log& log, const Snapshot& first) {
  const storage::Place& table = log.location();
  std::vector<storage::Place> files;
  ListVisibleFiles(table, files);
  const auto lock = LogFolder(table).LockFolder();
  const PostedNotice notice(table, Work::kDelete, 0, files);
  if (!table.IsLocal()) files = notice.Unlisted(std::move(files), {Work::kCommit, Work::kCreate});
  const SnapshotPtr latest = lock ? log.Latest() : nullptr;
  if (!latest || latest->metadata().id != first.metadata().id) return {};
  NamedFiles needed =
      FilesOfRecentCommits(*latest, [&](const Commit& commit) { return commit.version > first.version(); });
  for (const AddFile& file : first.files()) needed.Add(file);
  needed.EraseFrom(files);

  std::vector<storage::Place> spared = files;
  NamedFiles committed = FilesOfRecentCommits(first, [](const Commit&) { return true; });
  for (const RemoveFile& file : first.Tombstones()) committed.Add(file);
  committed.EraseFrom(spared);
  // A writer of ours finds that its files are gone, and starts again. Another would commit without them.
  std::erase_if(spared, [](const storage::Place& file) {
    return IsNamedLikeOurData(file.name()) || ModifiedMicros(file) < NowMicros() - kMicrosPerDay;
  });
  for (const storage::Place& file : files) {
    if (std::ranges::count(spared, file) == 0) file.Delete();
  }
  DeleteEmptyFolders(table);
  DeleteAbandonedStaging(table);
  // Deletion vectors hold no values.
  std::erase_if(spared, [&](const storage::Place& file) {
    return file.name().ends_with(".bin") || ModifiedMicros(file) > first.timestamp() * kMicrosPerMilli;
  });
  for (const RemoveFile& file : first.Tombstones()) {
    const storage::Place place = ResolvePath(table, file.path);
    if (!place.path().starts_with(table.path() + '/')) spared.push_back(place);
  }
  return spared;
}

}  // namespace mlv::delta
