#pragma once

#include "lake/fwd.h"
#include "source/source.h"
#include "view/history/bound_flows.h"

namespace mlv::source {

/// Returns the position of a flow that has read all of a table.
lake::SourceVersion PositionAtEnd(const lake::Object& table);
/// Whether a position belongs to this table, under its present name or an earlier one.
bool IsPositionIn(const lake::SourceVersion& position, const lake::Object& table);

/// A Delta table as one flow reads it: at first all its rows, and from then on those that each commit adds. It goes
/// commit by commit, so a row that came and went between two refreshes is taken too.
class TableStream final : public Source {
 public:
  /// `reader` is the streaming table, and `progress` says how far its flow has come.
  TableStream(lake::Catalog& catalog, lake::ObjectName reader, std::string flow, view::BoundStream stream,
              const lake::FlowProgress& progress);

  const Change& change() const override { return change_; }
  plan::TablePtr rows() const override { return stream_.stand_in; }
  void RecordPosition(lake::Record& record, write::StagedCommit& commit) override;

  /// Returns the new rows, or null if there are none. Throws kDataAtRisk if it is unknown which rows are new, and
  /// kDeltaStreamChanged for a commit that updates or deletes rows.
  plan::PlanPtr TakeRows() const;

 private:
  void Compare(const lake::SourceVersion& recorded);
  /// Reads the commits since the recorded version into `commits_`. Returns the reason if that fails.
  std::optional<std::string> ReadCommits(const lake::SourceVersion& recorded);
  [[noreturn]] void RefuseBreak(const std::string& cause) const;

  delta::SnapshotPtr SnapshotAt(delta::Version version) const;
  /// Scans files that were written with the schema of `layout`, and converts them to the table's present columns.
  plan::PlanPtr Read(const delta::SnapshotPtr& layout, std::vector<delta::AddFile> files) const;
  /// Returns the rows that a commit adds although it removes files, as a rewrite does, or null if the commit is
  /// skipped.
  plan::PlanPtr RowsOfRewrite(const delta::Commit& commit) const;

  lake::Catalog& catalog_;
  lake::ObjectName reader_;
  std::string flow_;
  view::BoundStream stream_;
  Change change_;
  /// The commits since the flow's position. Not set if the flow has never read the table.
  std::optional<std::vector<delta::Commit>> commits_;
  bool is_broken_ = false;
};

}  // namespace mlv::source
