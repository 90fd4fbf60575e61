#pragma once

#include <optional>
#include <string>

#include "source/source.h"
#include "sql/statement.h"
#include "view/binding.h"

// Where a view's definition is turned into sources. No other part of a refresh knows which kinds there are.
namespace mlv::source {

/// A view's definition bound over its sources as they are now.
struct Inputs {
  /// It has no plan while the columns of a source are unknown, which Fetch mends.
  view::BoundView bound;
  Sources sources;

  // What fetching the sources has found. See Fetched.
  Schema provisional_columns;
  std::optional<std::string> column_changes;
  int64_t files_read = 0;
};

enum class Reading : uint8_t { kChanges, kEverything };

/// Opens the sources of a stored view, whose last refresh left `record`. It reads no rows, and does not start Spark.
/// Throws if the view's definition is not valid in the lake as it is.
Inputs OpenInputs(lake::Catalog& catalog, const lake::ObjectPtr& view, const std::optional<lake::Record>& record,
                  Reading reading);

/// Opens the inputs of the refresh that makes a view forget some of its files.
Inputs OpenInputsToForget(lake::Lake& lake, const lake::ObjectPtr& view, const ast::ForgetFiles& statement);

/// Does what must be done before the query can run: reads new files, or asks Spark for the columns of a query that only
/// it understands. Then it binds the view again. Returns nothing if there was nothing to do.
std::optional<Inputs> FetchInputs(lake::Catalog& catalog, const lake::Object& view,
                                  const std::optional<lake::Record>& record, const Inputs& inputs);

/// Notes in `record` how far each source was read. `earlier` is the record of the last refresh.
void RecordPositions(const Inputs& inputs, const lake::Record& earlier, lake::Record& record,
                     write::StagedCommit& commit);

// A new definition cannot be bound until the columns of its files are known. In these, `view` has the new definition
// and properties and no snapshot. It inherits what `replaced`, which may be null, has ingested from files that are
// gone.

/// Reads the files, and returns the inputs with nothing bound yet.
Inputs FetchFirstFiles(lake::Lake& lake, const lake::ObjectPtr& view, const lake::ObjectPtr& replaced);
/// Returns a table without rows that has the columns which the files would give. It writes nothing.
plan::TablePtr SampleFirstFiles(lake::Lake& lake, const lake::Object& view, const lake::ObjectPtr& replaced);
/// Throws kDataAtRisk if the new definition would discard the only copy of some rows.
void RefuseLossOfData(lake::Lake& lake, const lake::Object& replaced, const lake::Definition& definition);

}  // namespace mlv::source
