#include "delta/log_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/uuid.h"
#include "base/value_text.h"
#include "delta/action_json.h"
#include "delta/empty_commit.h"

namespace mlv::delta {
namespace {

constexpr size_t kVersionDigits = 20;
constexpr size_t kPartDigits = 10;
constexpr std::string_view kEnginePrefix = "LakeViews/";

std::optional<int64_t> ParsePadded(std::string_view text, size_t digits) {
  if (text.size() != digits || !std::ranges::all_of(text, IsDigit)) return std::nullopt;
  return ParseInteger(text);
}

}  // namespace

storage::Place LogFolder(const storage::Place& table) { return table.Child("_delta_log"); }

std::string VersionPrefix(Version version) { return fmt::format("{:020}", version); }

storage::Place CommitFile(const storage::Place& table, Version version) {
  return LogFolder(table).Child(VersionPrefix(version) + ".json");
}

std::optional<Version> LogListing::LastVersion() const {
  std::optional<Version> last;
  if (!commits.empty()) last = commits.back();
  if (!checkpoints.empty()) last = std::max(last.value_or(0), checkpoints.back().version);
  return last;
}

LogListing ListLog(const storage::Place& table, Version first) {
  LogListing listing;
  std::map<std::pair<Version, int64_t>, std::vector<std::string>> parts_by_version_and_count;
  const storage::Place folder = LogFolder(table);
  // After the digits come the files that are written again, such as _last_checkpoint.
  for (const storage::Entry& entry : folder.store().ListImmutable(folder.path(), {VersionPrefix(first), ":"})) {
    const std::vector<std::string_view> words = Split(entry.name, '.');
    const auto version = ParsePadded(words.front(), kVersionDigits);
    if (!version || entry.is_folder || (words.back() != "json" && words.back() != "parquet")) continue;
    if (words[1] == "json" && words.size() == 2) listing.commits.push_back(*version);
    if (words[1] != "checkpoint") continue;
    // n.checkpoint.parquet, n.checkpoint.uuid.json or .parquet, and n.checkpoint.part.count.parquet.
    if (words.size() <= 4) {
      listing.checkpoints.push_back({.version = *version, .parts = {entry.name}});
    } else if (const auto count = ParsePadded(words[3], kPartDigits); count && words.size() == 5) {
      std::vector<std::string>& parts = parts_by_version_and_count[{*version, *count}];
      parts.push_back(entry.name);
      if (std::ssize(parts) == *count) listing.checkpoints.push_back({.version = *version, .parts = parts});
    }
  }
  return listing;
}

std::optional<Commit> ReadCommit(const storage::Place& table, Version version) {
  const storage::Place file = CommitFile(table, version);
  auto text = file.Read();
  const auto status = text ? file.Stat() : std::nullopt;
  if (!text || !status) return std::nullopt;
  if (Trim(*text).empty()) RequireNothingLost(table, version, status->modified_micros);
  Commit commit{.version = version, .actions = ParseActions(*std::move(text), file.path()).actions};
  if (commit.actions.info.operation == kErasedOperation) return std::nullopt;
  commit.timestamp = commit.actions.info.in_commit_timestamp.value_or(status->modified_micros / kMicrosPerMilli);
  return commit;
}

storage::PutOutcome PutCommit(const storage::Place& table, Version version, std::string_view text) {
  constexpr int kAttempts = 5;
  const storage::Place file = CommitFile(table, version);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (file.PutIfAbsent(text) == storage::PutOutcome::kWritten) return storage::PutOutcome::kWritten;
    // The file may be our own, from a write whose answer was lost.
    if (const auto stored = file.Read()) {
      return *stored == text ? storage::PutOutcome::kWritten : storage::PutOutcome::kTaken;
    }
  }
  return storage::PutOutcome::kUnknown;
}

void ThrowUnknownOutcome(const storage::Place& table, Version version) {
  throw Error(ErrorCode::kStorage,
              fmt::format("cannot tell whether {} was written", CommitFile(table, version).path()));
}

CommitInfo NewCommitInfo(std::string operation) {
  return {.timestamp = NowMillis(),
          .operation = std::move(operation),
          .engine = fmt::format("{}{}", kEnginePrefix, MLV_VERSION),
          .transaction_id = NewUuid()};
}

bool IsTombstone(const Commit& commit) {
  return commit.actions.info.operation == kDropOperation && commit.actions.info.engine.starts_with(kEnginePrefix);
}

bool EndsInTombstone(const storage::Place& table, Version last) {
  try {
    const std::optional<Commit> commit = ReadCommit(table, last);
    return commit && IsTombstone(*commit);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDeltaInvalidLog && error.code() != ErrorCode::kDeltaUnsupportedFeature) throw;
    return false;
  }
}

bool StartsTable(const Actions& commit) {
  return commit.info.engine.starts_with(kEnginePrefix) && !commit.info.read_version && commit.protocol &&
         commit.metadata;
}

void DeleteLog(const storage::Place& table, Version tombstone) {
  const storage::Place last = CommitFile(table, tombstone);
  for (const storage::Entry& entry : LogFolder(table).List()) {
    if (entry.name != last.name()) LogFolder(table).Child(entry.name).DeleteFolder();
  }
  last.Delete();
}

}  // namespace mlv::delta
