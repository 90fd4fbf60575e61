#include <limits>
#include <ranges>
#include <set>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "delta/action_json.h"
#include "delta/checkpoint.h"
#include "delta/clean_up.h"
#include "delta/features.h"
#include "delta/log_files.h"
#include "delta/notices.h"

namespace mlv::delta {
namespace {

bool WasWrittenBy(const storage::Place& file, int64_t cutoff) {
  const auto status = file.Stat();
  return status && status->modified_micros / kMicrosPerMilli <= cutoff;
}

// The checkpoints of expired versions that have entries before them, oldest first.
std::vector<CheckpointFiles> ExpiredCheckpoints(const storage::Place& table, int64_t cutoff) {
  const LogListing listing = ListLog(table);
  std::vector<CheckpointFiles> expired;
  for (const CheckpointFiles& checkpoint : listing.checkpoints) {
    if (listing.commits.empty() || checkpoint.version <= listing.commits.front()) continue;
    const auto commit = CommitFile(table, checkpoint.version).Stat();
    // A time in the future comes from a wrong clock, and must not hold up the versions after it.
    if (commit && commit->modified_micros > NowMicros() + kMicrosPerHour) continue;
    if (!commit || commit->modified_micros / kMicrosPerMilli > cutoff) break;
    expired.push_back(checkpoint);
  }
  return expired;
}

bool IsReadable(const Log& log, const CheckpointFiles& checkpoint) {
  try {
    ReadCheckpoint(LogFolder(log.location()), checkpoint.parts, log.database());
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDeltaInvalidLog) throw;
    return false;
  }
}

// Deletes in order of name, so that an interruption leaves no checkpoint without the commits that follow it. Hidden
// files are the temporary files of writers that died, and Hadoop's checksums.
void DeleteEntriesBefore(const storage::Place& table, Version version, int64_t cutoff,
                         const std::set<std::string>& spared = {}) {
  const storage::Place folder = LogFolder(table);
  const std::string first_kept = VersionPrefix(version);
  for (const storage::Entry& entry : folder.List({.first = VersionPrefix(0), .end = first_kept})) {
    if (!entry.is_folder && !spared.contains(entry.name)) folder.Child(entry.name).Delete();
  }
  // MinIO refuses a prefix that ends in "/.".
  for (const storage::Entry& entry : folder.List({.end = VersionPrefix(0)})) {
    if (!entry.name.starts_with('.')) continue;
    const storage::Place file = folder.Child(entry.name);
    const bool is_checksum = entry.name.starts_with(".0") && entry.name.ends_with(".crc");
    if (is_checksum ? entry.name.substr(1) < first_kept : entry.name.ends_with(".tmp") && WasWrittenBy(file, cutoff)) {
      file.Delete();
    }
  }
}

// A writer that read an earlier version would find the next name free, and commit where no reader looks. So recent
// entries are not deleted but replaced, by a protocol that no program knows. That fails such a writer, and any reader
// that would follow the log across the gap.
void EraseEntriesBefore(const storage::Place& table, Version first) {
  constexpr int64_t kLongestWrite = 7 * kMicrosPerDay / kMicrosPerMilli;
  std::vector<Version> recent = ListLog(table, 1).commits;
  std::erase_if(recent, [&](Version version) {
    return version >= first || WasWrittenBy(CommitFile(table, version), NowMillis() - kLongestWrite);
  });
  std::set<std::string> names;
  for (const Version version : recent) names.insert(CommitFile(table, version).name());
  DeleteEntriesBefore(table, first, NowMillis(), names);
  for (const Version version : recent) {
    const std::optional<Commit> commit = ReadCommit(table, version);
    if (!commit) continue;
    Actions erased{.info = NewCommitInfo(std::string(kErasedOperation)),
                   .protocol = Protocol{3, 7, {"versionWasErased"}, {"versionWasErased"}}};
    erased.info.in_commit_timestamp = commit->actions.info.in_commit_timestamp;
    CommitFile(table, version).Replace(FormatActions(erased));
  }
}

}  // namespace

void CleanUpLog(const Log& log, const Retention& retention) {
  const storage::Place& table = log.location();
  const auto lock = LogFolder(table).LockFolder();
  if (!lock) return;
  // Keeps the names in the log from passing to a new table while they are being deleted.
  const PostedNotice notice(table, Work::kDelete);
  const std::vector<CheckpointFiles> expired = ExpiredCheckpoints(table, retention.cutoff);
  if (expired.empty()) return;
  const Version needed = retention.oldest_needed().value_or(expired.back().version);
  const SnapshotPtr latest = log.Latest();
  if (!latest) return;
  for (const CheckpointFiles& checkpoint : expired | std::views::reverse) {
    if (checkpoint.version < ProtectedBeforeVersion(latest->metadata())) return;
    if (checkpoint.version > needed || !IsReadable(log, checkpoint)) continue;
    DeleteEntriesBefore(table, checkpoint.version, retention.cutoff);
    return;
  }
}

void CutLogBefore(const Log& log, const Snapshot& first) {
  const storage::Place folder = LogFolder(log.location());
  const auto lock = folder.LockFolder();
  if (!lock) return;
  const PostedNotice notice(log.location(), Work::kDelete);
  // Any checkpoint so far names removed files, whose paths have the values of their partitions.
  const LogListing listing = ListLog(log.location(), first.version());
  WriteCheckpoint(first, log.database(), std::numeric_limits<int64_t>::max());
  for (const CheckpointFiles& checkpoint : listing.checkpoints) {
    for (const std::string& part : checkpoint.parts) {
      if (part != VersionPrefix(first.version()) + ".checkpoint.parquet") folder.Child(part).Delete();
    }
  }
  EraseEntriesBefore(log.location(), first.version());
  folder.Child("_sidecars").DeleteFolder();
}

}  // namespace mlv::delta
