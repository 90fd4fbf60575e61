#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "delta/changes.h"
#include "ingest/folder/folder_change.h"
#include "lake/catalog.h"
#include "lake/run.h"
#include "lake/view_binding.h"
#include "refresh/mode.h"

namespace mlv::refresh {

/// A table, materialized view or folder that a view reads, and what has happened to it since the view's last refresh.
struct SourceChange {
  lake::ObjectName name;
  std::optional<int64_t> recorded_version;  // Empty if the last refresh did not read this table.
  std::optional<int64_t> current_version;   // Empty for a folder.
  bool changed = false;
  bool needs_rebuild = false;
  /// In plain words, such as "unchanged" or "2 files added and 1 removed in 3 commits".
  std::string description;
  /// The rows that came and went. Empty if it is unchanged, or if the view cannot follow the change row by row.
  std::optional<delta::TableChange> rows;
};

/// What a refresh of one view would do now, and why.
struct Decision {
  lake::Policy policy = lake::Policy::kFull;
  /// Starts in lower case, with no full stop.
  std::string reason;
  std::vector<SourceChange> sources;
};

/// A decision, with all that is needed to carry it out.
struct RefreshPlan {
  lake::ObjectPtr view;
  /// Of its last refresh.
  std::optional<lake::Record> record;
  /// For a view of files, it is over the rows taken so far, and without its plan if those are not on record,
  /// or were read with other options.
  lake::BoundView bound;
  std::optional<ingest::FolderChange> folder;
  /// The stored columns that this refresh may retype or drop, such as one that was text only for want of a value.
  Schema provisional_columns;
  /// The start of the run, or the present if a later run has refreshed the view first.
  int64_t clock_micros = 0;
  /// What was asked for, or else what the view's property asks for.
  Mode mode = Mode::kAutomatic;
  Decision decision;
  /// The last refresh may have read something newer than the catalog has. Plan again with a new catalog.
  bool may_be_behind = false;
};

/// Reads logs, the view's record and the listing of its folder, and no rows. Throws if the view's definition is not
/// valid in the lake as it is.
RefreshPlan PlanRefresh(lake::Catalog& catalog, const lake::ObjectName& view, Mode mode, int64_t clock_micros);

/// Throws kSchemaMismatch if the plan would drop a column of the view, or retype it other than by widening.
void RefuseLossOfColumns(const RefreshPlan& plan);

/// Throws kNotIncremental if the plan rebuilds and the mode forbids that.
void RefuseForbiddenRebuild(const RefreshPlan& plan);

}  // namespace mlv::refresh
