#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "plan/settings.h"
#include "write/staged_commit.h"

namespace mlv::write {

enum class WriteMode : uint8_t {
  kCreate,     // The table must not exist.
  kAppend,     // Adds rows.
  kOverwrite,  // Replaces the rows, and keeps the columns and properties.
  kReplace,    // Replaces the rows, columns and properties.
};

/// Every mode creates a table that is missing. Where the table's columns stay, the query's are matched to them by
/// name and converted as a store does; columns that the query lacks get their defaults.
struct TableWrite {
  lake::ObjectName name;
  WriteMode mode = WriteMode::kCreate;
  /// Without a plan, no rows are written.
  engine::Query query;
  plan::Settings settings;
  lake::EngineKind engine = lake::EngineKind::kEmbedded;
  /// Where the table's columns stay, it gets those of the query that it lacks.
  bool evolves_schema = false;
  /// Otherwise a missing schema is a kSchemaNotFound.
  bool create_schema = false;
  /// If set, it is called between writing the rows and committing them, and gives their row marks. Of two concurrent
  /// writes of one mark, one conflicts. If it throws, nothing is committed.
  std::function<std::set<std::string>()> mark_rows;

  // For a new or replaced table.
  std::optional<Schema> columns;  // By default the query's.
  std::vector<std::string> partition_columns;
  std::vector<std::string> cluster_by;
  std::map<std::string, std::string> properties;
  std::string comment;
};

struct TableWritten {
  int64_t rows = 0;
  int64_t version = 0;
  bool created = false;
  /// What went wrong in the upkeep after the commit.
  std::vector<std::string> warnings;
};

/// Writes a query's rows to an ordinary table in one commit. Refuses views and the ledger. An error changes nothing.
TableWritten WriteTable(lake::Lake& lake, const TableWrite& write);
/// Writes a query that was bound to `catalog`, and so may read the table. It makes one attempt: after a
/// kDeltaConflict, bind again.
TableWritten WriteTable(lake::Catalog& catalog, const TableWrite& write);

/// The table whose rows a statement may change. Throws kViewIsReadOnly for a view and for the ledger.
lake::ObjectPtr GetWritableTable(lake::Catalog& catalog, const lake::ObjectName& name);

/// The metadata with the columns, and the fields of its structs, that only `given` has. Empty if there are none.
std::optional<delta::Metadata> WithNewColumns(delta::Metadata metadata, const Schema& given);

/// The columns of a table or view; empty if there is none of that name.
std::optional<Schema> FindColumns(lake::Lake& lake, const lake::ObjectName& name);

}  // namespace mlv::write
