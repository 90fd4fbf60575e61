#include "source/table_stream.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/changes.h"
#include "delta/columns.h"
#include "delta/deletion_vectors.h"
#include "delta/statistics.h"
#include "engine/sources.h"
#include "lake/catalog.h"
#include "lake/hashes.h"
#include "lake/lake.h"
#include "plan/conform.h"
#include "plan/functions/resolve.h"
#include "source/table_source.h"
#include "view/column_changes.h"

namespace mlv::source {
namespace {

bool RemovesRows(const delta::Commit& commit) {
  return std::ranges::any_of(commit.actions.removes, &delta::RemoveFile::data_change);
}

std::vector<delta::AddFile> FilesWithNewRows(const delta::Commit& commit) {
  std::vector<delta::AddFile> files;
  std::ranges::copy_if(commit.actions.adds, std::back_inserter(files), &delta::AddFile::data_change);
  return files;
}

}  // namespace

lake::SourceVersion PositionAtEnd(const lake::Object& table) {
  return {.name = table.name,
          .table_id = table.RequireSnapshot()->metadata().id,
          .version = table.snapshot->version(),
          .location = table.OutsideLocation(),
          .version_hash = lake::HashVersion(*table.snapshot)};
}

bool IsPositionIn(const lake::SourceVersion& position, const lake::Object& table) {
  return position.name == table.name ||
         (position.table_id == table.RequireSnapshot()->metadata().id && position.location == table.OutsideLocation());
}

TableStream::TableStream(lake::Catalog& catalog, lake::ObjectName reader, std::string flow, view::BoundStream stream,
                         const lake::FlowProgress& progress)
    : catalog_(catalog),
      reader_(std::move(reader)),
      flow_(std::move(flow)),
      stream_(std::move(stream)),
      change_{.name = stream_.table->name,
              .current_version = stream_.table->RequireSnapshot()->version(),
              .effect = Effect::kIncrement,
              .description = "has not been read as a stream yet"} {
  const auto recorded = std::ranges::find_if(
      progress.positions, [&](const lake::SourceVersion& position) { return IsPositionIn(position, *stream_.table); });
  if (recorded != progress.positions.end()) Compare(*recorded);
}

std::optional<std::string> TableStream::ReadCommits(const lake::SourceVersion& recorded) {
  const lake::Object& table = *stream_.table;
  change_.recorded_version = recorded.version;
  change_.may_be_behind =
      recorded.table_id != table.snapshot->metadata().id || recorded.version > table.snapshot->version();
  const delta::ChangeResult& result = catalog_.ChangeSince(table, recorded.table_id, recorded.version);
  const auto* unknown = std::get_if<delta::UnknownChange>(&result);
  // A deleted file is no obstacle yet, since each commit's files are checked when they are read.
  if (unknown != nullptr && unknown->cause != delta::UnknownChange::Cause::kFileDeleted) return unknown->description;
  if (unknown == nullptr && lake::HasOtherHistory(recorded, *std::get<delta::TableChange>(result).before))
    return DescribeOtherHistory(recorded);
  commits_ =
      delta::ReadCommitsSince(delta::Log(table.place, catalog_.lake().database()), recorded.version, *table.snapshot);
  if (!commits_) return "no longer has all the commits since then in its log";
  return std::nullopt;
}

void TableStream::Compare(const lake::SourceVersion& recorded) {
  if (const std::optional<std::string> cause = ReadCommits(recorded)) {
    change_.description = *cause;
    is_broken_ = true;
    return;
  }
  const std::vector<delta::Commit>& commits = commits_.value();
  int64_t rows = 0;
  for (const delta::Commit& commit : commits)
    rows += RemovesRows(commit) ? 0 : delta::EstimateRows(FilesWithNewRows(commit));
  const auto rewrites = std::ranges::count_if(commits, RemovesRows);
  change_.description =
      "gained " + Counted(rows, "row") +
      (rewrites == 0 ? "" : fmt::format(", and had files rewritten in {}", Counted(rewrites, "commit")));
  if (std::ranges::any_of(commits, [](const delta::Commit& commit) { return commit.actions.ChangesRows(); })) return;
  change_.effect = Effect::kNone;
  change_.description = commits.empty() ? "unchanged" : "its new commits change no rows";
  // The position must keep moving, since the log loses its old commits.
  change_.is_worth_recording = !commits.empty();
}

void TableStream::RefuseBreak(const std::string& cause) const {
  const std::string restart =
      fmt::format("ALTER STREAMING TABLE {} RESTART STREAM {} FROM", reader_.ToSql(), stream_.table->name.ToSql());
  throw Error({.code = ErrorCode::kDataAtRisk,
               .message = fmt::format("{} {}, so {} cannot tell which of its rows are new",
                                      stream_.table->name.Quoted(), cause, reader_.Quoted()),
               .hint = fmt::format("Nothing was changed. To take all the rows that it has now, run: {0} BEGINNING. To "
                                   "take only those that come from now on: {0} NOW",
                                   restart)});
}

delta::SnapshotPtr TableStream::SnapshotAt(delta::Version version) const {
  const delta::SnapshotPtr& now = stream_.table->snapshot;
  return version == now->version() ? now
                                   : delta::Log(stream_.table->place, catalog_.lake().database()).AtVersion(version);
}

plan::PlanPtr TableStream::Read(const delta::SnapshotPtr& layout, std::vector<delta::AddFile> files) const {
  const delta::Snapshot& now = *stream_.table->snapshot;
  if (!std::ranges::all_of(files, [&](const delta::AddFile& file) { return delta::IsStored(now.location(), file); }))
    RefuseBreak("no longer has all the files that it gained, as happens after a VACUUM");
  plan::PlanPtr scan =
      plan::MakeScan(std::make_shared<engine::DeltaSource>(stream_.stand_in->name(), layout, std::move(files)));
  if (layout.get() == &now) return scan;
  // A column that was renamed keeps the name under which it is stored.
  const Schema stored_then = delta::PhysicalSchema(layout->metadata());
  const Schema stored_now = delta::PhysicalSchema(now.metadata());
  plan::Expressions values;
  for (const Field& column : now.schema()) {
    std::optional<size_t> index = FindField(stored_then, stored_now[values.size()].name);
    if (!index && stream_.table->definition) index = FindField(layout->schema(), column.name);
    Field earlier = column;
    if (index) earlier.type = scan->columns[*index].type;
    if (view::LosesColumns({earlier}, {column}))
      RefuseBreak(fmt::format("has changed the type of its column {}", Quote(column.name)));
    values.push_back(index ? plan::Conform(plan::MakeReference(scan->columns[*index]), column.type, {})
                           : plan::MakeNull(column.type));
  }
  return plan::MakeProject(scan, std::move(values), FieldNames(now.schema()));
}

plan::PlanPtr TableStream::RowsOfRewrite(const delta::Commit& commit) const {
  // A view's rebuild may rewrite its rows and add some in one commit, and those must not be skipped with it.
  const bool is_erasure = commit.actions.info.parameters.contains(delta::kErasureParameter);
  if ((stream_.skips_changes || is_erasure) && !stream_.table->definition) return nullptr;
  const delta::SnapshotPtr before = SnapshotAt(commit.version - 1);
  const delta::SnapshotPtr after = SnapshotAt(commit.version);
  const plan::PlanPtr added = Read(after, delta::FilesOnlyIn(*after, *before));
  const plan::PlanPtr removed = Read(before, delta::FilesOnlyIn(*before, *after));
  incremental::Change net = incremental::Net(incremental::Difference(
      added, plan::MakePlan(plan::Project{plan::MakeReferences(removed->columns)}, added->columns, {removed})));
  engine::Engine& engine = catalog_.lake().engine();
  net.rows = plan::MakePlan(plan::Scan{engine.Hold({.plan = net.rows})}, net.rows->columns);
  const plan::PlanPtr lost =
      plan::MakeFilter(net.rows, plan::MakeCall("<", {plan::MakeReference(net.weight), plan::MakeInt(0)}));
  if (is_erasure || engine.Collect({.plan = plan::MakeLimit(plan::MakeSelection(lost, {net.weight}), 1)}).empty())
    return plan::MakeSelection(incremental::InsertedRows(net), added->columns);
  if (stream_.skips_changes) return nullptr;
  throw Error({.code = ErrorCode::kDeltaStreamChanged,
               .message = fmt::format(
                   "version {} of {} ({}) updates or deletes rows, and {} reads it as a stream of new ones",
                   commit.version, stream_.table->name.Quoted(), commit.actions.info.operation, reader_.Quoted()),
               .hint = fmt::format("To pass over such commits, write STREAM({}) WITH (skipChangeCommits). To follow "
                                   "them, use a materialized view, or AUTO CDC FROM SNAPSHOT.",
                                   stream_.table->name.ToSql())});
}

plan::PlanPtr TableStream::TakeRows() const {
  if (is_broken_) RefuseBreak(change_.description);
  if (!commits_) return plan::MakeScan(stream_.table->rows);
  std::vector<plan::PlanPtr> parts;
  std::vector<delta::AddFile> appended;
  const auto read_appended = [&](delta::Version version) {
    if (!appended.empty()) parts.push_back(Read(SnapshotAt(version), std::exchange(appended, {})));
  };
  for (const delta::Commit& commit : *commits_) {
    if (commit.actions.metadata) read_appended(commit.version - 1);
    if (!RemovesRows(commit)) {
      Append(appended, FilesWithNewRows(commit));
    } else if (plan::PlanPtr rows = RowsOfRewrite(commit)) {
      parts.push_back(std::move(rows));
    }
  }
  read_appended(stream_.table->snapshot->version());
  return parts.empty() ? nullptr : plan::MakeUnionAll(std::move(parts));
}

void TableStream::RecordPosition(lake::Record& record, write::StagedCommit& /*commit*/) {
  std::vector<lake::SourceVersion>& positions = record.history.value().flows[flow_].positions;
  std::erase_if(positions, [&](const lake::SourceVersion& position) { return IsPositionIn(position, *stream_.table); });
  positions.push_back(PositionAtEnd(*stream_.table));
}

}  // namespace mlv::source
