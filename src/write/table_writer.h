#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "lake/engines.h"
#include "lake/fwd.h"
#include "lake/object.h"
#include "plan/settings.h"
#include "write/staged_commit.h"

namespace mlv::write {

enum class WriteMode : uint8_t {
  kCreate,     // The table must not exist.
  kAppend,     // Adds rows.
  kOverwrite,  // Replaces the rows, and keeps the columns and properties.
  kReplace,    // Replaces the rows, columns and properties.
};

/// A request to write a query's rows to a table. Every mode creates a missing table. Where the table's columns stay,
/// the query's are matched to them by name and cast as for an INSERT; columns that the query lacks get their defaults.
struct TableWrite {
  lake::ObjectName name;
  WriteMode mode = WriteMode::kCreate;
  /// Without a plan, no rows are written.
  engine::Query query;
  plan::Settings settings;
  lake::EngineKind engine = lake::EngineKind::kEmbedded;
  /// Whether the table gains the columns of the query that it lacks, in the modes that keep its columns.
  bool evolves_schema = false;
  /// Whether a missing schema is created. Otherwise it is a kSchemaNotFound.
  bool create_schema = false;
  /// If set, this is called between writing the rows and committing them, and returns their row marks. Of two
  /// concurrent writes of one mark, one conflicts. If it throws, nothing is committed.
  std::function<std::set<std::string>()> mark_rows;

  // The rest applies only to a new or replaced table.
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
/// The query must be bound to `catalog`, and may read the table. It makes one attempt: after a kDeltaConflict, bind
/// again.
TableWritten WriteTable(lake::Catalog& catalog, const TableWrite& write);

/// Returns the table whose rows a statement may change. Throws kViewIsReadOnly for a view and for the ledger.
lake::ObjectPtr GetWritableTable(lake::Catalog& catalog, const lake::ObjectName& name);

/// Returns the metadata extended by the columns and struct fields that only `given` has, or nothing if there are none.
std::optional<delta::Metadata> WithNewColumns(delta::Metadata metadata, const Schema& given);

/// Reorders the fields of structs by name, since new fields come last in the table wherever the query has them.
/// The table must have each column of `rows`.
plan::PlanPtr WithFieldsByName(const plan::PlanPtr& rows, const Schema& table);

/// Returns the columns of a table or view, or nothing if there is none of that name.
std::optional<Schema> FindColumns(lake::Lake& lake, const lake::ObjectName& name);

}  // namespace mlv::write
