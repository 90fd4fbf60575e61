#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "incremental/derivation.h"
#include "lake/record.h"
#include "write/committer.h"

namespace mlv::source {

/// What the change of a source asks of the view that reads it.
enum class Effect : uint8_t {
  kNone,        // The change cannot have affected the view.
  kIncrement,   // An increment can follow the change.
  kRebuild,     // The view must be computed again.
  kNewOptions,  // The source is now read with other options, so nothing that is recorded about it holds.
};

/// What has happened to a source since the position that the view's last refresh recorded.
struct Change {
  /// The source's identity. A folder has its path for a name, and no schema.
  lake::ObjectName name;
  /// The recorded and the current position, for a source with numbered versions.
  std::optional<int64_t> recorded_version;
  std::optional<int64_t> current_version;
  Effect effect = Effect::kNone;
  /// Words that can follow the name, such as "gained 3 rows". They are for people, and no decision depends on them.
  std::string description;

  /// An estimate of the rows that must be netted against each other. Rows that are only added need no netting.
  int64_t rows_to_net = 0;
  /// Whether the last refresh may have read something newer than the catalog has pinned.
  bool may_be_behind = false;
  /// Whether a clean-up has deleted files of the version that the last refresh read.
  bool lacks_old_files = false;
  /// Whether rows had to be read to find that none has changed. The new position is then worth recording, so that the
  /// next refresh need not read them again.
  bool is_worth_recording = false;
  /// Whether rows were erased from the source.
  bool has_erasure = false;
};

/// What a view can spend on finding the rows that really differ among those that a source has rewritten.
struct ComparisonBudget {
  int64_t rows_to_read = 0;
  /// If more rows differ, the view is rebuilt anyway.
  int64_t rows_that_differ = 0;
};

/// Something that a view reads, as one refresh sees it. Constructing a source reads logs and listings, and no rows. A
/// refresh calls the methods in the order in which they are declared.
class Source {
 public:
  virtual ~Source() = default;

  virtual const Change& change() const = 0;

  /// Reads rewritten rows, if the allowance covers that, and narrows the change to those that differ.
  virtual void FindTrueChange(const ComparisonBudget& /*allowance*/) {}

  /// The table that the view's plan scans for this source.
  virtual plan::TablePtr rows() const = 0;
  /// Returns the rows that came and went, or nothing if none did or they are not known.
  virtual std::optional<incremental::TableChange> RowChange() const { return std::nullopt; }

  /// Notes the position that was read in the record, and gives the commit any files that the position needs.
  virtual void RecordPosition(lake::Record& record, write::StagedCommit& commit) = 0;

  /// Called after a refresh has succeeded, with or without a commit. Returns warnings for the user.
  virtual write::Warnings Finish(write::Committer& /*committer*/) { return {}; }
};
using SourcePtr = std::shared_ptr<Source>;
using Sources = std::vector<SourcePtr>;

}  // namespace mlv::source
