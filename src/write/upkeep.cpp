#include "write/upkeep.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "base/append.h"
#include "base/calendar.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "delta/checkpoint.h"
#include "delta/compaction.h"
#include "delta/notices.h"
#include "delta/properties.h"
#include "engine/index/index_cache.h"
#include "lake/catalog.h"
#include "lake/engines.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/ledger_tables.h"
#include "lake/links.h"
#include "lake/record.h"
#include "write/clustering.h"
#include "write/dropped.h"
#include "write/locks.h"
#include "write/power_bi.h"
#include "write/staged_commit.h"

namespace mlv::write {
namespace {

struct NeededVersion {
  delta::Version version = 0;
  lake::ObjectName view;
};

// Finds the oldest version of a table from which some view's next refresh will start.
std::optional<NeededVersion> FindOldestNeeded(lake::Lake& lake, const delta::Snapshot& table) {
  std::optional<NeededVersion> oldest;
  lake::Catalog catalog(lake);
  for (const lake::ObjectPtr& object : catalog.List()) {
    const auto record = object->snapshot ? lake::ReadRecord(*object->snapshot) : std::nullopt;
    if (!record) continue;
    for (const lake::SourceVersion& source : record->sources) {
      if (source.table_id == table.metadata().id && (!oldest || source.version < oldest->version)) {
        oldest = {.version = source.version, .view = object->name};
      }
    }
  }
  return oldest;
}

// A view also needs its own commits since its last refresh, to tell that no other program has changed its rows.
std::optional<delta::Version> OldestNeededInLog(lake::Lake& lake, const delta::Snapshot& table) {
  std::vector<delta::Version> versions;
  if (const auto needed = FindOldestNeeded(lake, table)) versions.push_back(needed->version);
  if (const auto record = lake::ReadRecord(table)) versions.push_back(record->base_version + 1);
  return versions.empty() ? std::nullopt : std::optional(std::ranges::min(versions));
}

bool IsCleanUpDue(const delta::Snapshot& before, const delta::Snapshot& after) {
  // A clean-up lists every file that has not expired, so it comes more seldom as the table's versions grow many.
  constexpr int64_t kCleanUpsPerDoubling = 32;
  const auto share =
      static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(after.version() / kCleanUpsPerDoubling)));
  const int64_t interval = std::max<int64_t>(delta::CheckpointInterval(after.metadata()), share);
  const auto day = [](const delta::Snapshot& snapshot) {
    return snapshot.timestamp() * kMicrosPerMilli / kMicrosPerDay;
  };
  return before.version() / interval != after.version() / interval || day(before) != day(after);
}

void DoUpkeep(lake::Lake& lake, const delta::Snapshot& before, const delta::SnapshotPtr& after) {
  const delta::Metadata& metadata = after->metadata();
  const bool is_ours = metadata.properties.contains(lake::kFormatProperty) ||
                       lake::IsOwnLedger(lake::NameOfFolder(after->location()), *after);
  const bool is_due = IsCleanUpDue(before, *after);
  // What lies behind a link is cleaned up by its own lake, which knows what its views still need.
  if (is_due && !lake::FindLink(after->location())) {
    if (is_ours) Vacuum(lake, *after, NowMillis() - delta::TombstoneRetention(metadata), delta::VacuumMode::kDelete);
    if (delta::IsEnabled(metadata, "delta.enableExpiredLogCleanup", true)) {
      delta::CleanUpLog(delta::Log(after->location(), lake.database()),
                        {.cutoff = NowMillis() - delta::LogRetention(metadata),
                         .oldest_needed = [&] { return OldestNeededInLog(lake, *after); }});
    }
  }
  if (delta::IsEnabled(metadata, "delta.autoOptimize.autoCompact", is_ours)) {
    Compact(lake, after, WithoutClusteredFiles(delta::FilesToAutoCompact(metadata, after->files())));
  }
  if (is_due) DeleteExpiredDrops(lake);
}

// Only the commit that passes Direct Lake's limit warns, and only if the compaction after it has not helped.
std::vector<std::string> WarnOfPassingSizeLimit(lake::Lake& lake, const delta::Snapshot& before,
                                                const delta::Snapshot& after) {
  if (!after.metadata().properties.contains(lake::kFormatProperty)) return {};
  const lake::ObjectName name = lake::NameOfFolder(after.location());
  if (SizeWarnings(name, after).empty() || !SizeWarnings(name, before).empty()) return {};
  const delta::SnapshotPtr now = lake.ReadLatest(after.location());
  return now ? SizeWarnings(name, *now) : std::vector<std::string>();
}

}  // namespace

std::vector<delta::AddFile> StageCompaction(StagedCommit& commit, const std::vector<delta::AddFile>& files,
                                            const std::vector<std::string>& sort_columns) {
  std::vector<delta::AddFile> copies = commit.Copy(files, sort_columns);
  for (delta::AddFile& file : copies) file.data_change = false;
  for (const delta::AddFile& file : files) commit.transaction().Remove(file, false);
  commit.transaction().Add(copies);
  return copies;
}

std::vector<delta::AddFile> Compact(lake::Lake& lake, const delta::SnapshotPtr& table,
                                    const std::vector<delta::AddFile>& files,
                                    const std::vector<std::string>& sort_columns) {
  if (files.empty()) return {};
  const delta::Properties& properties = table->metadata().properties;
  const lake::EngineKind engine =
      properties.contains(lake::kFormatProperty) ? lake::EngineOf(properties) : lake::EngineKind::kEmbedded;
  StagedCommit commit(lake, table->location(), table, &lake.engine(engine, {}));
  std::vector<delta::AddFile> copies = StageCompaction(commit, files, sort_columns);
  commit.transaction().SetOperation(
      "OPTIMIZE", {},
      {{"numAddedFiles", std::to_string(copies.size())}, {"numRemovedFiles", std::to_string(files.size())}});
  commit.CommitAlone();
  return copies;
}

Vacuumed Vacuum(lake::Lake& lake, const delta::Snapshot& table, int64_t cutoff, delta::VacuumMode mode) {
  // A publication that brings back old files counts on them from its checks to its last commit.
  const bool may_be_published = table.metadata().properties.contains(lake::kFormatProperty);
  const auto shared_lock = may_be_published && mode == delta::VacuumMode::kDelete ? ShareViews(lake) : nullptr;
  std::optional<NeededVersion> needed;
  const auto find_needed = [&] {
    needed = FindOldestNeeded(lake, table);
    return needed ? std::optional(needed->version) : std::nullopt;
  };
  const delta::Log log(table.location(), lake.database());
  Vacuumed vacuumed{.result = delta::Vacuum(log, {.cutoff = cutoff, .oldest_needed = find_needed}, mode)};
  // Indexes are copies of rows, so they must not outlast the files that they were made from.
  if (mode == delta::VacuumMode::kDelete) engine::IndexCache(lake.database(), table.location()).KeepOnly(table);
  if (needed && vacuumed.result.still_needed > 0) vacuumed.needed_by = needed->view;
  if (mode == delta::VacuumMode::kDelete && lake::HasRecords(table.location())) {
    // Another view could be moved here meanwhile, and its current record may be as old.
    const delta::PostedNotice notice(table.location(), delta::Work::kDelete);
    const delta::SnapshotPtr now = lake.ReadLatest(table.location());
    if (now && now->metadata().id == table.metadata().id) lake::DeleteOldRecords(table, cutoff * kMicrosPerMilli);
  }
  return vacuumed;
}

std::vector<std::string> TryUpkeep(lake::Lake& lake, const delta::Snapshot& before, const delta::SnapshotPtr& after) {
  std::vector<std::string> warnings;
  const auto attempt = [&](const std::string& failure, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      // A later commit makes up for upkeep that lost to another writer or was cancelled.
      if (error.code() == ErrorCode::kDeltaConflict || error.code() == ErrorCode::kCancelled) return;
      warnings.push_back(fmt::format("{}: {}", failure, error.what()));
    }
  };
  const std::string name = lake::NameOfFolder(after->location()).ToString();
  attempt(fmt::format("the checkpoint of {} could not be written", name),
          [&] { delta::RetryCheckpoint(*after, lake.database()); });
  attempt(name + " could not be compacted or cleaned up", [&] {
    DoUpkeep(lake, before, after);
    Append(warnings, WarnOfPassingSizeLimit(lake, before, *after));
  });
  return warnings;
}

}  // namespace mlv::write
