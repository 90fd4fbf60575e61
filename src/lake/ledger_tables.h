#pragma once

#include <string>

#include "delta/snapshot.h"
#include "lake/fwd.h"
#include "lake/object_name.h"

// The two Delta tables of the ledger: their columns, and where they are in a lake.
namespace mlv::lake {

struct LedgerTable {
  ObjectName usual_name;
  /// The name to use where another program's table has the usual one, as sys_dq_metrics has in Fabric.
  ObjectName second_name;
  /// The columns that identify a table as written by any release of LakeViews.
  std::vector<std::string> own_columns;
  std::string comment;
  Schema schema;
};

/// The table with a row for each run.
const LedgerTable& RunsTable();
/// The table with a row for each view or task in each run.
const LedgerTable& MetricsTable();

struct LocatedTable {
  ObjectName name;
  storage::Place folder;
  /// Null until the first row is written.
  delta::SnapshotPtr snapshot;
};

LocatedTable Locate(Lake& lake, const LedgerTable& table);

/// Whether the name is one that the ledger has or may need.
bool IsLedger(const ObjectName& name);
/// Throws kViewIsReadOnly for one of the ledger's names.
void RefuseLedger(const ObjectName& name);

/// Whether this is one of the tables that LakeViews writes, and not another program's table of the same name.
bool IsOwnLedger(const ObjectName& name, const delta::Snapshot& table);

}  // namespace mlv::lake
