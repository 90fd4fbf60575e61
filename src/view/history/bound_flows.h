#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lake/object.h"
#include "lake/record.h"
#include "plan/plan.h"

// The flows of a streaming table, bound. Their plans scan stand-ins, for which a refresh puts in the rows that are new.
namespace mlv::view {

struct BoundStream {
  plan::TablePtr stand_in;
  /// Null for files, whose copy is in `slot`.
  lake::ObjectPtr table;
  std::string slot;
  bool skips_changes = false;
};

/// Rows to add to some kept rows, under the columns of those.
struct Capture {
  /// A position in BoundFlows::kept.
  size_t kept = 0;
  plan::PlanPtr rows;
};

/// A flow with FROM SNAPSHOT has one capture, which compares `snapshot` with the kept events.
struct BoundSnapshots {
  /// The events of the whole snapshot, and their stand-in in the capture.
  plan::PlanPtr rows;
  plan::TablePtr snapshot;
  /// The query of WITH VERSION, or null.
  plan::PlanPtr next_version;
  /// Each stands in for one row with one column. There is no last version at first.
  plan::TablePtr last_version;
  plan::TablePtr current_version;
};

struct BoundFlow {
  std::string name;
  bool is_once = false;
  std::vector<BoundStream> streams;
  /// The tables that it reads as they stand.
  std::vector<lake::ObjectPtr> tables;
  std::vector<Capture> captures;
  std::optional<BoundSnapshots> snapshots;
};

struct BoundKept {
  /// Its columns have grown by those that the flows give now.
  lake::KeptRows stored;
  /// The rows that are there, as the view's plan scans them.
  plan::TablePtr table;
  /// If they are events, the names of their keys.
  std::vector<std::string> keys;
};

struct BoundFlows {
  /// Without those that have ONCE and are done.
  std::vector<BoundFlow> flows;
  /// If there are none, the view's plan gives the rows to append. Otherwise it is a query over these.
  std::vector<BoundKept> kept;
  /// Whether the rows are appended to those that are stored.
  bool appends_to_stored = false;
  /// For a target of changes, the columns by which its rows are best found.
  std::vector<std::string> key;
};

}  // namespace mlv::view
