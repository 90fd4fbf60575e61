#include "delta/log.h"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <iterator>
#include <ranges>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/parallel.h"
#include "delta/checkpoint.h"
#include "delta/log_files.h"

namespace mlv::delta {
namespace {

// Appends the commits from `first` to `last`. It stops at the first missing one, and returns its version. It reads a
// batch at a time, since a stray file may claim any version.
std::optional<Version> AppendCommits(const storage::Place& table, Version first, Version last,
                                     std::vector<Commit>& commits) {
  constexpr Version kBatch = 128;
  for (Version version = first; version <= last;) {
    std::vector<std::optional<Commit>> batch(static_cast<size_t>(std::min(last - version, kBatch - 1) + 1));
    ForEachInParallel(batch.size(), table.parallelism(),
                      [&](size_t index) { batch[index] = ReadCommit(table, version + static_cast<Version>(index)); });
    for (std::optional<Commit>& commit : batch) {
      if (!commit) return version;
      commits.push_back(*std::move(commit));
      ++version;
    }
  }
  return std::nullopt;
}

std::optional<Version> AppendActions(const storage::Place& table, Version first, Version last,
                                     std::vector<Actions>& steps) {
  std::vector<Commit> commits;
  const std::optional<Version> missing = AppendCommits(table, first, last, commits);
  for (Commit& commit : commits) steps.push_back(std::move(commit.actions));
  return missing;
}

// A table may continue the log of a dropped one, whose entries are gone. This reads backwards from `version` to the
// commit that created the table. Returns no steps if there is no such commit after the version `missing`.
std::vector<Actions> ReadBackToStart(const storage::Place& table, Version missing, Version version) {
  std::vector<Actions> steps;
  for (; version > missing; --version) {
    std::optional<Commit> commit = ReadCommit(table, version);
    if (!commit) break;
    steps.insert(steps.begin(), std::move(commit->actions));
    if (StartsTable(steps.front())) return steps;
  }
  return {};
}

// Starts from the newest checkpoint that can be read, since the commits before a damaged one may all be there.
SnapshotPtr LoadSnapshot(const Log& log, const LogListing& listing, Version version) {
  const storage::Place& table = log.location();
  const auto entry = CommitFile(table, version).Stat();
  std::vector<Actions> steps;
  Version first = 0;
  std::exception_ptr damage;
  for (const CheckpointFiles& checkpoint : listing.checkpoints | std::views::reverse) {
    if (checkpoint.version > version) continue;
    try {
      steps.push_back(ReadCheckpoint(LogFolder(table), checkpoint.parts, log.database()));
      first = checkpoint.version + 1;
      break;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kDeltaInvalidLog) throw;
      if (!damage) damage = std::current_exception();
    }
  }
  if (first > version) {
    // A checkpoint does not keep the time of its commit.
    if (const auto commit = ReadCommit(table, version)) steps.back().info = commit->actions.info;
  }
  if (const auto missing = AppendActions(table, first, version, steps)) {
    steps = ReadBackToStart(table, *missing, version);
    if (steps.empty() && damage) std::rethrow_exception(damage);
    if (steps.empty()) {
      throw Error(ErrorCode::kDeltaInvalidLog,
                  fmt::format("the log entry {} is missing", CommitFile(table, *missing).path()));
    }
  }
  if (const auto start = std::find_if(steps.rbegin(), steps.rend(), StartsTable); start != steps.rend())
    steps.erase(steps.begin(), std::prev(start.base()));
  return Snapshot::Replay(table, nullptr, std::move(steps), version, entry);
}

// Replays the commits after `known` up to `version`. Returns null if the log no longer leads there from `known`.
SnapshotPtr AdvanceSnapshot(const storage::Place& table, const SnapshotPtr& known, Version version) {
  if (!known || known->location() != table || !known->entry() || known->version() > version ||
      CommitFile(table, known->version()).Stat() != known->entry()) {
    return nullptr;
  }
  if (known->version() == version) return known;
  const auto entry = CommitFile(table, version).Stat();
  std::vector<Actions> steps;
  if (AppendActions(table, known->version() + 1, version, steps) || std::ranges::any_of(steps, StartsTable))
    return nullptr;
  return Snapshot::Replay(table, known.get(), std::move(steps), version, entry);
}

std::optional<Version> LiveVersion(const storage::Place& table, const LogListing& listing) {
  const auto version = listing.LastVersion();
  if (!version) return std::nullopt;
  const auto commit = ReadCommit(table, *version);
  return commit && IsTombstone(*commit) ? std::nullopt : version;
}

Version EarliestVersion(const LogListing& listing) {
  const bool has_start = !listing.commits.empty() && listing.commits.front() == 0;
  return has_start || listing.checkpoints.empty() ? 0 : listing.checkpoints.front().version;
}

Version RequireLiveVersion(const storage::Place& table, const LogListing& listing) {
  if (const auto version = LiveVersion(table, listing)) return *version;
  throw Error(ErrorCode::kDeltaVersionNotFound, fmt::format("there is no table at {}", table.path()));
}

// A listing of a local folder reads all its names, and a busy table's log has millions. So this asks for the next
// entries by name, and for one more, so that a lost entry is noticed.
std::optional<LogListing> ProbeLog(const storage::Place& table, Version first) {
  LogListing listing{.commits = {first}};
  while (CommitFile(table, listing.commits.back() + 1).Exists()) listing.commits.push_back(listing.commits.back() + 1);
  return CommitFile(table, listing.commits.back() + 2).Exists() ? std::nullopt : std::optional(listing);
}

// The fast path to the latest snapshot, which lists only the end of the log. Returns null if that is not enough.
SnapshotPtr LoadFromEndOfLog(const Log& log, const SnapshotPtr& known) {
  const storage::Place& table = log.location();
  const Version first = known ? known->version() : HintedCheckpoint(table);
  if (!known && first == 0) return nullptr;
  const std::optional<LogListing> probed = known && table.IsLocal() ? ProbeLog(table, first) : std::nullopt;
  const LogListing listing = probed ? *probed : ListLog(table, first);
  if (!listing.checkpoints.empty()) RememberCheckpoint(table, listing.checkpoints.back().version);
  try {
    if (known && listing.LastVersion() == first) return AdvanceSnapshot(table, known, first);
    const auto version = LiveVersion(table, listing);
    if (!version) return nullptr;
    if (known) return AdvanceSnapshot(table, known, *version);
    return listing.checkpoints.empty() ? nullptr : LoadSnapshot(log, listing, *version);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDeltaInvalidLog) throw;
    return nullptr;
  }
}

}  // namespace

std::optional<Version> Log::LatestVersion() const { return LiveVersion(location_, ListLog(location_)); }

SnapshotPtr Log::Latest(const SnapshotPtr& known) const {
  if (auto snapshot = LoadFromEndOfLog(*this, known)) return snapshot;
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    const LogListing listing = ListLog(location_);
    try {
      const auto version = LiveVersion(location_, listing);
      if (!version) return nullptr;
      RememberCheckpoint(location_, listing.checkpoints.empty() ? 0 : listing.checkpoints.back().version);
      return LoadSnapshot(*this, listing, *version);
    } catch (const Error& error) {
      // A clean-up or a drop may have taken files from under the listing.
      if (error.code() != ErrorCode::kDeltaInvalidLog || attempt == kAttempts || ListLog(location_) == listing) throw;
    }
  }
}

SnapshotPtr Log::AtVersion(Version version, const SnapshotPtr& known) const {
  // Beyond this, a checkpoint is likely to be nearer.
  constexpr Version kMostCommits = 100;
  if (known && version - known->version() <= kMostCommits) {
    if (auto snapshot = AdvanceSnapshot(location_, known, version)) return snapshot;
  }
  const LogListing listing = ListLog(location_);
  const Version latest = RequireLiveVersion(location_, listing);
  if (version < EarliestVersion(listing) || version > latest) {
    throw Error({.code = ErrorCode::kDeltaVersionNotFound,
                 .message = fmt::format("the table at {} has no version {}", location_.path(), version),
                 .hint = fmt::format("It has the versions from {} to {}.", EarliestVersion(listing), latest)});
  }
  return LoadSnapshot(*this, listing, version);
}

SnapshotPtr Log::AtTimestamp(int64_t micros) const {
  const LogListing listing = ListLog(location_);
  const Version latest = RequireLiveVersion(location_, listing);
  std::string hint;
  for (Version version = latest; version >= EarliestVersion(listing); --version) {
    const auto commit = ReadCommit(location_, version);
    if (!commit) break;
    if (commit->timestamp <= FloorDivide(micros, kMicrosPerMilli)) return LoadSnapshot(*this, listing, version);
    hint = fmt::format("Its earliest version is from {} UTC.", FormatTimestamp(commit->timestamp * kMicrosPerMilli));
    if (StartsTable(commit->actions)) break;
  }
  throw Error({.code = ErrorCode::kDeltaVersionNotFound,
               .message = fmt::format("the table at {} has no version as old as {} UTC", location_.path(),
                                      FormatTimestamp(micros)),
               .hint = hint});
}

std::optional<std::vector<Commit>> Log::ReadCommits(Version first, Version last) const {
  std::vector<Commit> commits;
  // A listing validates the locally cached copies of the commits. For a single commit, it would save no request.
  if (!location_.IsLocal() && first < last) ListLog(location_, first);
  return AppendCommits(location_, first, last, commits) ? std::nullopt : std::optional(std::move(commits));
}

std::vector<Commit> Log::History(std::optional<size_t> limit) const {
  std::vector<Commit> commits;
  for (Version version = LatestVersion().value_or(-1); version >= 0 && commits.size() != limit; --version) {
    auto commit = ReadCommit(location_, version);
    if (!commit) break;
    commits.push_back(*std::move(commit));
    if (StartsTable(commits.back().actions)) break;
  }
  return commits;
}

}  // namespace mlv::delta
