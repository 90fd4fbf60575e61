#include "trace/commits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error_code.h"
#include "delta/changes.h"
#include "delta/columns.h"
#include "delta/log_files.h"
#include "engine/sources.h"
#include "incremental/change.h"
#include "ingest/load_marks.h"
#include "plan/conform.h"
#include "runs/run_commits.h"

namespace mlv::trace {
namespace {

plan::PlanPtr RowsOnlyIn(const delta::SnapshotPtr& one, const delta::SnapshotPtr& other, const Located& table) {
  const delta::Snapshot& present = *table.object->snapshot;
  if (!one) return plan::MakeValues(present.schema(), {});
  const auto files = std::make_shared<engine::DeltaSource>(table.object->rows->name(), one,
                                                           other ? delta::FilesOnlyIn(*one, *other) : one->files());
  return plan::ConformRows(UnderPresentNames(plan::MakeScan(files), *one, present), present.schema(), {});
}

}  // namespace

plan::PlanPtr UnderPresentNames(const plan::PlanPtr& rows, const delta::Snapshot& earlier,
                                const delta::Snapshot& present) {
  const Schema stored_then = delta::PhysicalSchema(earlier.metadata());
  const Schema stored_now = delta::PhysicalSchema(present.metadata());
  plan::Expressions values;
  std::vector<std::string> names;
  for (size_t index = 0; index < stored_then.size(); ++index) {
    const std::optional<size_t> same = FindField(stored_now, stored_then[index].name);
    if (!same) continue;
    values.push_back(plan::MakeReference(rows->columns[index]));
    names.push_back(present.schema()[*same].name);
  }
  // A table that was replaced stores all its columns under other names.
  return names.empty() ? rows : plan::MakeProject(rows, std::move(values), names);
}

RowChange ReadChangeOfCommit(const Located& table, const delta::Commit& commit, const Picker& pick, Finder& finder) {
  if (!commit.actions.ChangesRows()) return {};
  const delta::SnapshotPtr after = table.AtVersion(commit.version).object->snapshot;
  const bool is_first = commit.version == 0 || delta::StartsTable(commit.actions);
  const delta::SnapshotPtr before = is_first ? nullptr : table.AtVersion(commit.version - 1).object->snapshot;
  const plan::PlanPtr came = pick(RowsOnlyIn(after, before, table));
  if (commit.actions.removes.empty()) return {.added = finder.Hold(came)};
  const plan::PlanPtr went = Renamed(pick(RowsOnlyIn(before, after, table)), came->columns);
  const incremental::Change net = incremental::NetAndHold(incremental::Difference(came, went), finder.workspace());
  if (net.empty()) return {};
  const auto rows_of = [&](const incremental::Change& change) {
    return finder.Hold(plan::MakeSelection(incremental::InsertedRows(change), came->columns));
  };
  return {.added = rows_of(net), .removed = rows_of(incremental::Reversed(net))};
}

std::string DescribeCommit(const delta::Commit& commit) {
  constexpr size_t kMostFiles = 5;
  const delta::CommitInfo& info = commit.actions.info;
  std::string text = fmt::format("{} at {} UTC", info.operation.empty() ? "a commit" : info.operation,
                                 FormatTimestamp(commit.timestamp / 1000 * kMicrosPerSecond));
  if (const auto run = info.parameters.find(runs::kRunParameter); run != info.parameters.end())
    text += " in run " + run->second;
  const std::vector<std::string> files = ingest::FilesOfMarks(commit.actions.transactions);
  if (!files.empty())
    text += fmt::format(", from {}", fmt::join(std::span(files).first(std::min(files.size(), kMostFiles)), ", "));
  return files.size() > kMostFiles ? fmt::format("{} and {} more", text, files.size() - kMostFiles) : text;
}

std::vector<Finding> FindOrigins(const Located& table, const plan::PlanPtr& rows, Finder& finder) {
  constexpr size_t kMostOrigins = 5;
  constexpr int64_t kMostCommits = 1000;
  const delta::Snapshot& snapshot = *table.object->snapshot;
  std::set<std::string> paths;
  for (const Row& file : finder.Read(plan::MakeDistinct(plan::MakeSelection(rows, {OnlyAddresses(rows)->columns[0]}))))
    paths.insert(snapshot.files().at(static_cast<size_t>(file[0].integer())).path);
  const Picker pick = [&](const plan::PlanPtr& all) { return finder.MatchingByName(all, rows); };
  std::vector<Finding> origins;
  int64_t left = finder.Count(rows);
  try {
    for (int64_t back = 0; back < kMostCommits && left > 0 && origins.size() < kMostOrigins; ++back) {
      const auto commit =
          back > snapshot.version() ? std::nullopt : delta::ReadCommit(snapshot.location(), snapshot.version() - back);
      if (!commit) break;
      if (std::ranges::none_of(commit->actions.adds, [&](const auto& file) { return paths.contains(file.path); }))
        continue;
      // The rows may have been copied from the files that this commit replaced.
      for (const delta::RemoveFile& file : commit->actions.removes) paths.insert(file.path);
      const int64_t count = std::min(left, finder.Count(ReadChangeOfCommit(table, *commit, pick, finder).added));
      if (count == 0) continue;
      left -= count;
      origins.push_back({.kind = FindingKind::kOrigin,
                         .object = table.name.ToString(),
                         .version = commit->version,
                         .note = DescribeCommit(*commit),
                         .count = count});
    }
  } catch (const Error& error) {
    // The files of earlier commits have been vacuumed, so the search ends here.
    if (error.code() == ErrorCode::kCancelled) throw;
  }
  return origins;
}

}  // namespace mlv::trace
