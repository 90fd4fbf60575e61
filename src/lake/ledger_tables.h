#pragma once

#include <string>

#include "lake/lake.h"

// The two Delta tables of the ledger: their columns, and where they are in a lake.
namespace mlv::lake {

struct LedgerTable {
  ObjectName usual_name;
  /// Its name in a lake where the usual one belongs to another program's table, as sys_dq_metrics does in Fabric.
  ObjectName second_name;
  /// A table that has these columns was written by LakeViews, whichever release.
  std::vector<std::string> own_columns;
  std::string comment;
  Schema schema;
};

/// A row for each run.
const LedgerTable& RunsTable();
/// A row for each view or task in each run.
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
