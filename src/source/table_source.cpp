#include "source/table_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/change_feed.h"
#include "delta/statistics.h"
#include "engine/embedded/row_difference.h"
#include "engine/sources.h"
#include "lake/catalog.h"
#include "lake/hashes.h"
#include "lake/lake.h"

namespace mlv::source {
namespace {

std::string DescribeRows(const delta::TableChange& change) {
  if (!change.from_feed.empty())
    return "changed, with " + Counted(std::ssize(change.from_feed), "file") + " in its change feed";
  const std::string added = Counted(delta::EstimateRows(change.added), "row");
  const int64_t removed = delta::EstimateRows(change.removed);
  if (change.removed.empty()) return "gained " + added;
  if (change.added.empty()) return "lost " + Counted(removed, "row");
  return fmt::format("had {} written and {} removed", added, WithThousands(removed));
}

std::string DescribeDifference(int64_t added, int64_t removed) {
  if (added == removed)
    return added == 0 ? "was rewritten with the same rows" : "had " + Counted(added, "row") + " updated";
  if (removed == 0) return "gained " + Counted(added, "row");
  if (added == 0) return "lost " + Counted(removed, "row");
  return fmt::format("gained {} and lost {}", Counted(added, "row"), WithThousands(removed));
}

lake::SourceVersion PositionOf(const view::BoundView& view, const lake::Object& source) {
  Schema read;
  for (const size_t column : view.columns_read.at(source.name)) {
    const Field& field = source.snapshot->schema()[column];
    read.push_back({.name = field.name, .type = field.type});
  }
  return {.name = source.name,
          .table_id = source.snapshot->metadata().id,
          .version = source.snapshot->version(),
          .schema_hash = lake::HashSchema(read),
          .definition_hash = source.definition ? lake::HashText(lake::MeaningOf(*source.definition)) : "",
          .location = source.OutsideLocation(),
          .version_hash = lake::HashVersion(*source.snapshot)};
}

std::optional<lake::SourceVersion> FindRecorded(const std::optional<lake::Record>& record,
                                                const lake::ObjectName& name) {
  if (!record) return std::nullopt;
  const auto found = std::ranges::find(record->sources, name, &lake::SourceVersion::name);
  return found == record->sources.end() ? std::nullopt : std::optional(*found);
}

/// Says why the two positions are not in the history of one table. Returns nothing if they may be.
std::optional<std::string> FindBreak(const lake::SourceVersion& recorded, const lake::SourceVersion& current) {
  if (current.table_id != recorded.table_id) return "was replaced by another table";
  if (current.location != recorded.location) return "is now read from another location";
  if (current.definition_hash != recorded.definition_hash) return "has a new definition";
  if (current.schema_hash != recorded.schema_hash) return "has other columns";
  return std::nullopt;
}

class TableSource final : public Source {
 public:
  TableSource(lake::Catalog& catalog, const view::BoundView& view, lake::ObjectPtr table,
              const std::optional<lake::SourceVersion>& recorded)
      : catalog_(catalog),
        table_(std::move(table)),
        columns_read_(view.columns_read.at(table_->name)),
        position_(PositionOf(view, *table_)),
        change_{.name = table_->name, .current_version = position_.version, .may_be_behind = true} {
    if (recorded) {
      change_.recorded_version = recorded->version;
      change_.may_be_behind = recorded->table_id != position_.table_id || recorded->version > position_.version;
      Compare(*recorded);
    } else {
      NoteBreak("is not on record as read");
    }
    // A table that only a foreign key reads gives the view no rows, so an increment just checks that key again.
    if (view.parents.contains(table_->name) && change_.effect != Effect::kNone) {
      change_.effect = Effect::kIncrement;
      change_.rows_to_net = 0;
    }
  }

  const Change& change() const override { return change_; }
  plan::TablePtr rows() const override { return table_->rows; }

  void FindTrueChange(const ComparisonBudget& allowance) override try {
    if (change_.rows_to_net == 0) return;
    const int64_t rows_to_read = IsWorthComparing() ? allowance.rows_to_read : 0;
    difference_ = catalog_.row_differences().Find(
        *files_, {.columns = columns_read_, .most_rows = allowance.rows_that_differ, .rows_to_read = rows_to_read},
        catalog_.lake().database());
    if (difference_) NoteDifference(*difference_);
  } catch (const Error& error) {
    // If the refresh needs these files, it meets the same error later, and handles it there.
    if (error.code() == ErrorCode::kCancelled) throw;
  }

  std::optional<incremental::TableChange> RowChange() const override {
    if (files_ == nullptr) return std::nullopt;
    // Earlier files are read with the present columns. Those that the view uses are known to be stored alike.
    const auto scan = [&](const delta::SnapshotPtr& layout, const std::vector<delta::AddFile>& files) {
      return std::make_shared<engine::DeltaSource>(table_->rows->name(), layout, files);
    };
    const delta::SnapshotPtr& now = table_->snapshot;
    const plan::TablePtr before = scan(now, files_->before->files());
    if (difference_)
      return {{.before = before,
               .added = difference_->added,
               .removed = difference_->removed,
               .columns = difference_->columns,
               .disjoint_columns = difference_->disjoint_columns}};
    return incremental::TableChange{
        .before = before,
        .added = files_->added.empty() ? nullptr : scan(now, files_->added),
        .removed = files_->removed.empty() ? nullptr : scan(now, files_->removed),
        .feed = files_->from_feed.empty() ? nullptr : scan(delta::ChangeFileTable(*now), files_->from_feed)};
  }

  void RecordPosition(lake::Record& record, write::StagedCommit& /*commit*/) override {
    record.sources.push_back(position_);
  }

 private:
  void Compare(const lake::SourceVersion& recorded) {
    if (const std::optional<std::string> cause = FindBreak(recorded, position_)) {
      NoteBreak(*cause);
    } else if (recorded.version != position_.version) {
      CompareFiles(catalog_.ChangeSince(*table_, recorded.table_id, recorded.version), recorded);
    } else if (HasOtherHistory(recorded, *table_->snapshot)) {
      NoteBreak(DescribeOtherHistory(recorded));
    } else {
      change_.description = "unchanged";
    }
  }

  void CompareFiles(const delta::ChangeResult& result, const lake::SourceVersion& recorded) {
    const auto* files = std::get_if<delta::TableChange>(&result);
    const auto is_stable = [&](size_t column) { return files->is_column_stable[column]; };
    if (files == nullptr) {
      NoteBreak(std::get<delta::UnknownChange>(result).description);
    } else if (HasOtherHistory(recorded, *files->before)) {
      NoteBreak(DescribeOtherHistory(recorded));
    } else if (const auto column = std::ranges::find_if_not(columns_read_, is_stable); column != columns_read_.end()) {
      NoteBreak(fmt::format("stores its column {} in a new way", Quote(table_->snapshot->schema()[*column].name)));
    } else if (files->empty()) {
      change_.description = "its new commits change no rows";
    } else {
      NoteRows(*files);
    }
  }

  void NoteBreak(std::string description) {
    change_.effect = Effect::kRebuild;
    change_.description = std::move(description);
  }

  void NoteRows(const delta::TableChange& files) {
    files_ = &files;
    change_.effect = Effect::kIncrement;
    change_.description = DescribeRows(files);
    change_.lacks_old_files = !files.can_read_before;
    change_.has_erasure = files.has_erasure;
    if (files.removed.empty() && files.from_feed.empty()) return;
    change_.rows_to_net =
        delta::EstimateRows(files.added) + delta::EstimateRows(files.removed) + delta::EstimateRows(files.from_feed);
  }

  bool IsWorthComparing() const {
    if (!files_->from_feed.empty()) return false;
    // If a small table only lost rows, or is a view, it is as cheap for each view to read them again.
    const int64_t fewest = catalog_.lake().engine().thresholds().compared_view_rows;
    if ((table_->definition || files_->added.empty()) && delta::EstimateRows(files_->before->files()) < fewest)
      return false;
    return delta::EstimateRows(files_->removed) <= engine::kMostComparedRows;
  }

  void NoteDifference(const engine::RowDifference& rows) {
    const int64_t added = rows.added ? rows.added->row_count() : 0;
    const int64_t removed = rows.removed ? rows.removed->row_count() : 0;
    change_.description = DescribeDifference(added, removed);
    change_.rows_to_net = added + removed;
    if (change_.rows_to_net > 0) return;
    files_ = nullptr;
    change_.effect = Effect::kNone;
    change_.lacks_old_files = false;
    change_.is_worth_recording = true;
  }

  lake::Catalog& catalog_;
  lake::ObjectPtr table_;
  std::set<size_t> columns_read_;
  lake::SourceVersion position_;
  Change change_;
  /// The files that came and went, if an increment can follow them. The catalog owns them.
  const delta::TableChange* files_ = nullptr;
  /// The rows of those files that differ, if they are known.
  std::optional<engine::RowDifference> difference_;
};

}  // namespace

Sources TableSourcesOf(lake::Catalog& catalog, const view::BoundView& view, const std::optional<lake::Record>& record) {
  Sources sources;
  for (const lake::ObjectPtr& table : view.sources) {
    if (view.columns_read.contains(table->name))
      sources.push_back(std::make_shared<TableSource>(catalog, view, table, FindRecorded(record, table->name)));
  }
  return sources;
}

std::string DescribeOtherHistory(const lake::SourceVersion& recorded) {
  return fmt::format(
      "has another version {} than the one that was read, as when a backup is put back or a commit is overwritten",
      recorded.version);
}

}  // namespace mlv::source
