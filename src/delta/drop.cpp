#include "delta/drop.h"

#include <functional>

#include "base/clock.h"
#include "base/error_code.h"
#include "base/parallel.h"
#include "base/text.h"
#include "delta/action_json.h"
#include "delta/log_files.h"
#include "delta/notices.h"

namespace mlv::delta {
namespace {

/// What a folder held when it was listed. A link counts as a file.
struct FolderContent {
  std::vector<storage::Place> files;
  /// The subfolders, each listed after those that it contains.
  std::vector<storage::Place> folders;
};

/// Lists a folder recursively into `content`. `is_wanted` filters only its direct children.
void ListContent(const storage::Place& folder, const std::function<bool(const std::string&)>& is_wanted,
                 FolderContent& content) {
  for (const storage::Entry& entry : folder.List()) {
    if (!is_wanted(entry.name)) continue;
    const storage::Place child = folder.Child(entry.name);
    if (entry.is_folder && !entry.is_link) {
      ListContent(child, [](const std::string&) { return true; }, content);
      content.folders.push_back(child);
    } else {
      content.files.push_back(child);
    }
  }
}

void DeleteContent(const FolderContent& content) {
  if (!content.files.empty()) {
    // Unlike Delete, DeleteFolder also removes a link to a folder.
    ForEachInParallel(content.files.size(), content.files.front().parallelism(),
                      [&](size_t index) { content.files[index].DeleteFolder(); });
  }
  for (const storage::Place& folder : content.folders) folder.Delete();
}

struct Tombstone {
  Version version = 0;
  /// The content of the commit file, which is unique to each tombstone.
  std::string text;

  bool operator==(const Tombstone&) const = default;
};

std::optional<Tombstone> FindTombstone(const storage::Place& table) {
  const std::optional<Version> last = ListLog(table).LastVersion();
  if (!last || !EndsInTombstone(table, *last)) return std::nullopt;
  return Tombstone{.version = *last, .text = CommitFile(table, *last).Read().value_or("")};
}

// The tombstone goes last, so that no reader takes what is left for a table. Later versions are a new table's.
void DeleteLogUpTo(const storage::Place& table, Version tombstone) {
  const std::string last = CommitFile(table, tombstone).name();
  const auto is_earlier = [&](const std::string& name) {
    return name != last && (!IsDigit(name.front()) || name < VersionPrefix(tombstone + 1));
  };
  FolderContent entries;
  ListContent(LogFolder(table), is_earlier, entries);
  DeleteContent(entries);
  CommitFile(table, tombstone).Delete();
}

// Requires the log's lock. Only the folder's own content goes: the log may name files anywhere.
void ClearFolder(const storage::Place& table) {
  const std::optional<Tombstone> tombstone = FindTombstone(table);
  if (!tombstone) return;
  const std::string log_name = LogFolder(table).name();
  FolderContent data;
  ListContent(table, [&](const std::string& name) { return name != log_name && !IsNoticeName(name); }, data);
  {
    const PostedNotice notice(table, Work::kClear, tombstone->version + 1, data.files);
    // A new table may have been committed since, with some of the listed files.
    if (FindTombstone(table) != tombstone) return;
    data.files = notice.Unlisted(std::move(data.files), {Work::kCreate});
    DeleteContent(data);
    if (!notice.others().empty()) return;
    DeleteLogUpTo(table, tombstone->version);
  }
  LogFolder(table).Delete();
  table.Delete();
}

bool EndTable(const Log& log, const std::string& id) {
  const PostedNotice notice(log.location(), Work::kCommit);
  bool has_found = false;
  for (auto head = ReadHead(log); head && head->id == id; head = ReadHead(log)) {
    has_found = true;
    TryPutTombstone(log, *head);
  }
  return has_found;
}

}  // namespace

std::optional<TableHead> ReadHead(const Log& log) {
  try {
    const SnapshotPtr snapshot = log.Latest();
    if (!snapshot) return std::nullopt;
    return TableHead{.id = snapshot->metadata().id, .version = snapshot->version(), .snapshot = snapshot};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDeltaInvalidLog && error.code() != ErrorCode::kDeltaUnsupportedFeature) throw;
  }
  const std::optional<Version> last = ListLog(log.location()).LastVersion();
  if (!last || EndsInTombstone(log.location(), *last)) return std::nullopt;
  return TableHead{.id = kUnreadableTable, .version = *last};
}

bool HasTable(const Log& log, const std::string& id) {
  const std::optional<TableHead> head = ReadHead(log);
  return head && head->id == id;
}

// Other programs do not know the operation. To them the table becomes empty, and the metadata action aborts their
// open transactions.
void TryPutTombstone(const Log& log, const TableHead& head) {
  Actions actions{.info = NewCommitInfo(std::string(kDropOperation))};
  if (head.snapshot) {
    actions.metadata = head.snapshot->metadata();
    for (const AddFile& file : head.snapshot->files()) actions.removes.push_back(RemovalOf(file, NowMillis()));
  }
  if (PutCommit(log.location(), head.version + 1, FormatActions(actions)) == storage::PutOutcome::kUnknown)
    ThrowUnknownOutcome(log.location(), head.version + 1);
}

bool DropTable(const Log& log, const std::string& id) {
  const storage::Place& table = log.location();
  // What a link leads to belongs to someone else.
  if (table.IsLink() || LogFolder(table).IsLink()) {
    if (!HasTable(log, id)) return false;
    table.DeleteFolder();
    return true;
  }
  const auto lock = LogFolder(table).LockFolder();
  if (!lock || !EndTable(log, id)) return false;
  ClearFolder(table);
  return true;
}

void ClearDropped(const storage::Place& table) {
  const auto lock = LogFolder(table).LockFolder();
  if (!lock || table.IsLink() || LogFolder(table).IsLink()) return;
  ClearFolder(table);
  // A process may have died between the last file and the folders. Beside anything else, they may be a new table's.
  if (table.IsLocal() && table.List().size() <= 1) {
    LogFolder(table).Delete();
    table.Delete();
  }
}

void DeleteUncommitted(const storage::Place& table, const std::vector<storage::Place>& files) {
  if (files.empty()) return;
  if (table.IsLocal()) LogFolder(table).CreateFolder();
  const auto lock = LogFolder(table).LockFolder();
  const PostedNotice notice(table, Work::kDelete, 0, files);
  if (lock && notice.others().empty() && !ListLog(table).LastVersion()) DeleteContent({.files = files});
}

}  // namespace mlv::delta
