#include "statements/table_changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/calendar.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/widening.h"
#include "delta/change_feed.h"
#include "delta/changes.h"
#include "delta/columns.h"
#include "delta/log.h"
#include "duck/fwd.h"
#include "engine/sources.h"

namespace mlv::statements {
namespace {

/// A time means the first version at or after it as a start, and the last at or before it as an end.
delta::Version VersionOfBound(const plan::Expression& bound, bool is_start, const delta::Log& log) {
  const int64_t number = std::get<plan::Literal>(bound.node).value.integer();
  if (bound.type.Is(TypeId::kLong)) return number;
  std::optional<delta::Version> found;
  for (const delta::Commit& commit : log.History()) {
    const int64_t time = commit.timestamp * kMicrosPerMilli;
    if (is_start ? time >= number : (time <= number && !found)) found = commit.version;
  }
  if (found) return *found;
  throw Error(ErrorCode::kDeltaVersionNotFound,
              fmt::format("the table has no version at or {} that time", is_start ? "after" : "before"));
}

bool OnlyGainsFields(const Schema& before, const Schema& after) {
  return std::ranges::all_of(before, [&](const Field& old) {
    const std::optional<size_t> index = FindField(after, old.name);
    if (!index) return false;
    const DataType& type = after[*index].type;
    return type.IsNested() ? old.type.Is(type.id()) && OnlyGainsFields(old.type.fields(), type.fields())
                           : type == old.type;
  });
}

/// Whether the files of a table with `before` give their own values for those columns of `after` that they have.
bool CanReadAs(const delta::Metadata& before, const delta::Metadata& after) {
  const Schema stored = delta::PhysicalSchema(before);
  const Schema wanted = delta::PhysicalSchema(after);
  for (size_t index = 0; index < wanted.size(); ++index) {
    const std::optional<size_t> old = FindField(before.schema, after.schema[index].name);
    if (!old) continue;
    const Field& column = wanted[index];
    const bool is_stored_alike = EqualsIgnoreCase(stored[*old].name, column.name) &&
                                 std::ranges::count(delta::PartitionIndexes(before), *old) ==
                                     std::ranges::count(delta::PartitionIndexes(after), index);
    if (!is_stored_alike) return false;
    if (WiderType(column.type, stored[*old].type) != column.type && !OnlyGainsFields({stored[*old]}, {column}))
      return false;
  }
  return true;
}

/// A MERGE of Spark's may write files anew without changing a row. It then has no change files, and only its metrics
/// tell that.
bool IsMergeWithoutEffect(const delta::CommitInfo& info) {
  const auto is_zero = [&](const char* key) { return info.metrics.contains(key) && info.metrics.at(key) == "0"; };
  return info.operation == "MERGE" && is_zero("numTargetRowsInserted") && is_zero("numTargetRowsUpdated") &&
         is_zero("numTargetRowsDeleted");
}

class FeedPlanner {
 public:
  FeedPlanner(const lake::Object& table, delta::Log log, delta::SnapshotPtr last)
      : table_(table), log_(std::move(log)), last_(std::move(last)), with_types_(delta::ChangeFileTable(*last_)) {}

  /// Without the feed, the log does not tell the rows that a commit changed from those that it only copied.
  void RequireFeed(const delta::Metadata& metadata, delta::Version version) const {
    if (!delta::HasChangeFeed(metadata)) {
      throw Error({.code = ErrorCode::kDeltaVersionNotFound,
                   .message = fmt::format("{} had no change data feed at version {}", table_.name.Quoted(), version),
                   .hint = "It starts with the version that sets the property delta.enableChangeDataFeed to true."});
    }
    if (metadata.partition_columns != last_->metadata().partition_columns ||
        !OnlyGainsFields(delta::PhysicalSchema(metadata), delta::PhysicalSchema(last_->metadata())))
      ThrowColumnsChanged(version);
  }

  void Add(const delta::Commit& commit) {
    const delta::Actions& actions = commit.actions;
    if (actions.metadata) RequireFeed(*actions.metadata, commit.version);
    std::vector<delta::AddFile> files;
    files.reserve(actions.change_files.size());
    for (const delta::ChangeDataFile& file : actions.change_files)
      files.push_back({.path = file.path, .partition_values = file.partition_values, .size = file.size});
    if (!files.empty()) {
      AddRows(commit, std::move(files), nullptr);
    } else if (std::ranges::none_of(actions.removes, &delta::RemoveFile::data_change)) {
      std::ranges::copy_if(actions.adds, std::back_inserter(files), &delta::AddFile::data_change);
      AddRows(commit, std::move(files), "insert");
    } else if (!IsMergeWithoutEffect(actions.info)) {
      const delta::ChangeResult result =
          delta::ReadChange(log_, last_->metadata().id, commit.version - 1, log_.AtVersion(commit.version));
      if (const auto* unknown = std::get_if<delta::UnknownChange>(&result))
        throw Error(ErrorCode::kDeltaVersionNotFound, table_.name.Quoted() + " " + unknown->description);
      const auto& change = std::get<delta::TableChange>(result);
      // The rows that the first commit removes belong to a version before the range.
      if (!CanReadAs(change.before->metadata(), change.after->metadata())) ThrowColumnsChanged(commit.version - 1);
      AddRows(commit, change.removed, "delete");
      AddRows(commit, change.added, "insert");
    }
  }

  plan::PlanPtr Finish() && {
    constexpr size_t kMostParts = 2000;
    if (parts_.size() > kMostParts) {
      throw Error(
          {.code = ErrorCode::kLimitExceeded,
           .message = fmt::format("table_changes reads at most {} sets of changes at once", WithThousands(kMostParts)),
           .hint = "Give it a shorter range of versions."});
    }
    if (parts_.empty()) return plan::MakeValues(columns(), {});
    return plan::MakeUnionAll(std::move(parts_));
  }

 private:
  [[noreturn]] void ThrowColumnsChanged(delta::Version version) const {
    throw Error({.code = ErrorCode::kSchemaMismatch,
                 .message = fmt::format("the columns of {} changed between the versions {} and {}",
                                        table_.name.Quoted(), version, last_->version()),
                 .hint = "Read the changes before and after that apart."});
  }

  Schema columns() const {
    return Concatenate(with_types_->schema(),
                       {{"_commit_version", TypeId::kLong}, {"_commit_timestamp", TypeId::kTimestamp}});
  }

  /// Adds the rows of some files to the feed. If `change_type` is null, they are change files, which have that column.
  void AddRows(const delta::Commit& commit, std::vector<delta::AddFile> files, const char* change_type) {
    if (files.empty()) return;
    const plan::PlanPtr rows = plan::MakeScan(std::make_shared<engine::DeltaSource>(
        table_.rows->name(), change_type == nullptr ? with_types_ : last_, std::move(files)));
    plan::Expressions values = plan::MakeReferences(rows->columns);
    if (change_type != nullptr) values.push_back(plan::MakeString(change_type));
    values.push_back(plan::MakeLiteral(Value(commit.version), TypeId::kLong));
    values.push_back(plan::MakeLiteral(Value(commit.timestamp * kMicrosPerMilli), TypeId::kTimestamp));
    parts_.push_back(plan::MakeProject(rows, std::move(values), FieldNames(columns())));
  }

  const lake::Object& table_;
  delta::Log log_;
  delta::SnapshotPtr last_;
  delta::SnapshotPtr with_types_;
  std::vector<plan::PlanPtr> parts_;
};

}  // namespace

plan::PlanPtr PlanTableChanges(const lake::Object& table, const plan::Expressions& bounds, duck::Database& database) {
  const delta::SnapshotPtr& latest = table.RequireSnapshot();
  const delta::Log log(latest->location(), database);
  const delta::SnapshotPtr first = log.AtVersion(VersionOfBound(*bounds[0], true, log));
  const delta::Version last =
      bounds.size() > 1 ? std::min(VersionOfBound(*bounds[1], false, log), latest->version()) : latest->version();
  if (last < first->version())
    throw Error(ErrorCode::kInvalidParameter,
                fmt::format("the changes cannot start at version {} and end at {}", first->version(), last));
  FeedPlanner feed(table, log, last == latest->version() ? latest : log.AtVersion(last));
  feed.RequireFeed(first->metadata(), first->version());
  const std::optional<std::vector<delta::Commit>> commits = log.ReadCommits(first->version(), last);
  if (!commits) throw Error(ErrorCode::kDeltaVersionNotFound, "the log no longer has all of these versions");
  for (const delta::Commit& commit : *commits) feed.Add(commit);
  return std::move(feed).Finish();
}

}  // namespace mlv::statements
