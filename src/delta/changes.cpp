#include "delta/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "base/append.h"
#include "base/error_code.h"
#include "delta/change_feed.h"
#include "delta/columns.h"
#include "delta/deletion_vectors.h"
#include "delta/paths.h"
#include "delta/properties.h"
#include "delta/rewrite_tags.h"

namespace mlv::delta {
namespace {

// Follows one data file through a range of commits, in each of which it may get another deletion vector.
struct FileHistory {
  std::optional<AddFile> at_start;
  std::optional<AddFile> live;
  std::vector<AddFile> gained;
  std::vector<AddFile> lost;

  void Remove(bool data_change) {
    if (live && data_change) lost.push_back(*live);
    live.reset();
  }

  // A file that is added again, perhaps for new statistics, replaces itself.
  void Add(const AddFile& file) {
    Remove(file.data_change);
    live = file;
    if (file.data_change) gained.push_back(file);
  }
};

// The rows that each commit removed from the files that it rewrote, by path, where its rewrite tags record them.
using RemovedRowsOfCommits = std::map<Version, std::map<std::string, RowSet>>;

// Returns the history of each file that the commits touch, in the order in which they first name the files.
std::vector<FileHistory> TraceFiles(const Log& log, const Snapshot& before, std::span<const Commit> commits,
                                    RemovedRowsOfCommits removed_rows) {
  const auto key = [&](const std::string& path) { return FileKey(before.location(), path, std::nullopt); };
  std::map<std::string, size_t> positions;
  for (const Commit& commit : commits) {
    for (const RemoveFile& file : commit.actions.removes) positions.emplace(key(file.path), positions.size());
    for (const AddFile& file : commit.actions.adds) positions.emplace(key(file.path), positions.size());
  }
  std::vector<FileHistory> histories(positions.size());
  for (const AddFile& file : before.files()) {
    const auto found = positions.find(key(file.path));
    if (found != positions.end()) histories[found->second] = {.at_start = file, .live = file};
  }
  for (const Commit& commit : commits) {
    for (const RemoveFile& file : commit.actions.removes) {
      FileHistory& history = histories[positions.at(key(file.path))];
      if (!history.live || history.live->deletion_vector != file.deletion_vector) continue;
      const std::map<std::string, RowSet>& known = removed_rows[commit.version];
      if (const auto rows = known.find(file.path); rows != known.end())
        history.lost.push_back(WithOnlyRows(log, *history.live, rows->second));
      history.Remove(file.data_change);
    }
    for (const AddFile& file : commit.actions.adds) histories[positions.at(key(file.path))].Add(file);
  }
  return histories;
}

void CancelEqualStates(FileHistory& history) {
  std::erase_if(history.gained, [&](const AddFile& file) {
    const auto twin = std::ranges::find(history.lost, file.deletion_vector, &AddFile::deletion_vector);
    if (twin == history.lost.end()) return false;
    history.lost.erase(twin);
    return true;
  });
}

// (rows - deleted now) - (rows - deleted then) = deleted then - deleted now.
void AppendDifferences(const Log& log, const FileHistory& history, TableChange& change) {
  const size_t pairs = std::min(history.gained.size(), history.lost.size());
  for (size_t i = 0; i < pairs; ++i) {
    const RowSet now = ReadDeletedRows(log.location(), history.gained[i]);
    const RowSet then = ReadDeletedRows(log.location(), history.lost[i]);
    if (const RowSet rows = then - now; !rows.empty())
      change.added.push_back(WithOnlyRows(log, history.gained[i], rows));
    if (const RowSet rows = now - then; !rows.empty())
      change.removed.push_back(WithOnlyRows(log, history.lost[i], rows));
  }
  change.added.insert(change.added.end(), history.gained.begin() + pairs, history.gained.end());
  change.removed.insert(change.removed.end(), history.lost.begin() + pairs, history.lost.end());
}

// Returns a signature for each column, by name. Two versions of a column have equal signatures exactly when the files
// of one can be read as those of the other.
std::map<std::string, std::string> StorageOfColumns(const Metadata& metadata) {
  const Schema physical = PhysicalSchema(metadata);
  const std::vector<size_t> partition_indexes = PartitionIndexes(metadata);
  std::map<std::string, std::string> storage;
  for (size_t i = 0; i < physical.size(); ++i) {
    const std::string_view zone =
        physical[i].type.Is(TypeId::kTimestamp) ? PropertyText(metadata.properties, kPartitionTimeZoneProperty) : "";
    storage[metadata.schema[i].name] =
        fmt::format("{}\n{}\n{}\n{}{}", metadata.schema[i].type.ToSql(), physical[i].name, physical[i].type.ToSql(),
                    std::ranges::count(partition_indexes, i), zone);
  }
  return storage;
}

std::vector<bool> FindStableColumns(const Snapshot& before, std::span<const Commit> commits, const Snapshot& after) {
  std::vector<bool> is_stable(after.schema().size(), true);
  const auto wanted = StorageOfColumns(after.metadata());
  const auto compare = [&](const Metadata& metadata) {
    auto storage = StorageOfColumns(metadata);
    for (size_t i = 0; i < is_stable.size(); ++i) {
      const std::string& name = after.schema()[i].name;
      if (storage[name] != wanted.at(name)) is_stable[i] = false;
    }
  };
  compare(before.metadata());
  for (const Commit& commit : commits) {
    if (commit.actions.metadata) compare(*commit.actions.metadata);
  }
  return is_stable;
}

// Whether applying `commits` to `before` gives the files of `after`. A checkpoint, or a snapshot in memory, may have
// been made from a commit that another writer has since overwritten.
bool LeadsTo(const Snapshot& before, std::span<const Commit> commits, const Snapshot& after) {
  const auto key = [&](const auto& file) { return FileKey(before.location(), file.path, file.deletion_vector); };
  std::set<std::string> live;
  for (const AddFile& file : before.files()) live.insert(key(file));
  for (const Commit& commit : commits) {
    for (const RemoveFile& file : commit.actions.removes) live.erase(key(file));
    for (const AddFile& file : commit.actions.adds) live.insert(key(file));
  }
  return live.size() == after.files().size() &&
         std::ranges::all_of(after.files(), [&](const AddFile& file) { return live.contains(key(file)); });
}

enum class RewriteTags : uint8_t { kUse, kIgnore };

// Returns nothing if a file that the change needs has been deleted.
std::optional<TableChange> WithChangedFiles(const Log& log, TableChange change, std::vector<Commit> commits,
                                            RewriteTags tags) {
  const auto is_stored = [&](const AddFile& file) { return IsStored(log.location(), file); };
  RemovedRowsOfCommits removed_rows;
  for (Commit& commit : commits) {
    if (tags == RewriteTags::kUse) removed_rows[commit.version] = TakeRemovedRows(commit.actions);
    if (removed_rows[commit.version].empty()) Append(change.from_feed, TakeChangeFiles(commit.actions, *change.after));
  }
  for (FileHistory& history : TraceFiles(log, *change.before, commits, std::move(removed_rows))) {
    CancelEqualStates(history);
    if (!std::ranges::all_of(history.gained, is_stored) || !std::ranges::all_of(history.lost, is_stored))
      return std::nullopt;
    if (history.at_start && !is_stored(*history.at_start)) change.can_read_before = false;
    AppendDifferences(log, history, change);
  }
  return change;
}

// Returns null if the log no longer reaches back to `version`.
SnapshotPtr FindVersion(const Log& log, Version version, const SnapshotPtr& known) {
  try {
    return log.AtVersion(version, known);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDeltaVersionNotFound && error.code() != ErrorCode::kDeltaInvalidLog) throw;
    return nullptr;
  }
}

}  // namespace

std::optional<std::vector<Commit>> ReadCommitsSince(const Log& log, Version since, const Snapshot& after) {
  const bool ends_unpublished = after.pending() != nullptr && since < after.version();
  auto commits = log.ReadCommits(since + 1, after.version() - (ends_unpublished ? 1 : 0));
  if (commits && ends_unpublished) commits->push_back({.version = after.version(), .actions = *after.pending()});
  return commits;
}

bool HasSameRowsSince(const Log& log, Version since, const Snapshot& after) {
  const auto commits = ReadCommitsSince(log, since, after);
  return commits && std::ranges::none_of(*commits, [](const Commit& commit) { return commit.actions.ChangesRows(); });
}

ChangeResult ReadChange(const Log& log, const std::string& table_id, Version since, const SnapshotPtr& after,
                        const SnapshotPtr& known) {
  using enum UnknownChange::Cause;
  if (after->metadata().id != table_id) return UnknownChange{kOtherTable, "was replaced by another table"};
  if (after->version() < since) return UnknownChange{kEarlierVersion, "went back to an earlier version"};
  const std::optional<std::vector<Commit>> commits = ReadCommitsSince(log, since, *after);
  const SnapshotPtr before = since == after->version() ? after : FindVersion(log, since, known);
  if (!commits || !before) {
    return UnknownChange{kGapInLog, fmt::format("no longer has version {} and all later ones in its log", since)};
  }
  if (!LeadsTo(*before, *commits, *after)) {
    return UnknownChange{kOverwrittenCommit, fmt::format("has commits since version {} that do not lead to its present "
                                                         "files, as when one writer overwrites another's commit",
                                                         since)};
  }

  const TableChange change{.before = before,
                           .after = after,
                           .is_column_stable = FindStableColumns(*before, *commits, *after),
                           .has_erasure = std::ranges::any_of(*commits, [](const Commit& commit) {
                             return commit.actions.info.parameters.contains(kErasureParameter);
                           })};
  // With the tags, the change may need a file that came and went, and so has been deleted.
  for (const RewriteTags tags : {RewriteTags::kUse, RewriteTags::kIgnore}) {
    if (std::optional<TableChange> found = WithChangedFiles(log, change, *commits, tags)) return *std::move(found);
  }
  return UnknownChange{
      kFileDeleted,
      fmt::format("no longer has all the files that changed since version {}, as happens after a VACUUM", since)};
}

}  // namespace mlv::delta
