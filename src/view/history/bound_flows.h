#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lake/object.h"
#include "lake/record.h"
#include "plan/plan.h"

// The bound flows of a streaming table. Their plans scan stand-in tables, which a refresh replaces by the new rows.
namespace mlv::view {

/// The one column of a streaming table that has neither a flow nor a list of columns yet.
inline constexpr const char* kNoFlowColumn = "__no_flow_yet";

struct BoundStream {
  plan::TablePtr stand_in;
  /// The table that is read as a stream. Null for a stream of files, whose ingested rows are in `slot`.
  lake::ObjectPtr table;
  std::string slot;
  bool skips_changes = false;
};

/// The rows that a flow adds to one set of kept rows, with that set's columns.
struct Capture {
  /// The position of the set in BoundFlows::kept.
  size_t kept = 0;
  plan::PlanPtr rows;
};

/// A flow with FROM SNAPSHOT has one capture, which compares `snapshot` with the kept events.
struct BoundSnapshots {
  /// The events of the whole snapshot, and the table that stands in for them in the capture.
  plan::PlanPtr rows;
  plan::TablePtr snapshot;
  /// The query of WITH VERSION, or null.
  plan::PlanPtr next_version;
  /// Stand-ins for the previous and the current version, each one row with one column. The first run has no previous
  /// one.
  plan::TablePtr last_version;
  plan::TablePtr current_version;
};

struct BoundFlow {
  std::string name;
  bool is_once = false;
  std::vector<BoundStream> streams;
  /// The tables that the flow reads whole, and not as streams.
  std::vector<lake::ObjectPtr> tables;
  std::vector<Capture> captures;
  std::optional<BoundSnapshots> snapshots;
};

struct BoundKept {
  /// The record of the kept rows, with its columns grown by those that the flows give now.
  lake::KeptRows stored;
  /// The rows kept so far, as the view's plan scans them.
  plan::TablePtr table;
  /// The names of the key columns, if the rows are events.
  std::vector<std::string> keys;
};

struct BoundFlows {
  /// The flows to run, which leaves out those that have ONCE and are done.
  std::vector<BoundFlow> flows;
  /// The sets of kept rows that the view's plan is a query over. If there are none, the plan gives the rows to append.
  std::vector<BoundKept> kept;
  /// Whether new rows are appended to the stored ones, and do not replace them.
  bool appends_to_stored = false;
  /// For the target of a change capture, the columns by which its rows are best looked up.
  std::vector<std::string> key;
};

}  // namespace mlv::view
