#pragma once

#include <memory>
#include <optional>
#include <string>

#include "source/source.h"
#include "sql/statement.h"
#include "view/binding.h"

// Where a view's definition is turned into sources. No other part of a refresh knows which kinds there are.
namespace mlv::source {

class Flows;
class FolderSource;

/// A view's definition bound over its sources as they are now.
struct Inputs {
  /// It has no plan while the columns of a source are unknown, which FetchInputs mends.
  view::BoundView bound;
  view::Holdings holdings;
  Sources sources;
  // These are among the sources, and must be read before the query can run.
  std::vector<std::shared_ptr<FolderSource>> folders;
  std::shared_ptr<const Flows> flows;

  // What fetching the folders has found. See Fetched.
  Schema provisional_columns;
  std::optional<std::string> column_changes;
  int64_t files_read = 0;
};

enum class Reading : uint8_t { kChanges, kEverything };

/// Opens the sources of a stored view, whose last refresh left `record`. It reads no rows, and does not start Spark.
/// Throws if the view's definition is not valid in the lake as it is, or if its history is in doubt.
Inputs OpenInputs(lake::Catalog& catalog, const lake::ObjectPtr& view, const std::optional<lake::Record>& record,
                  Reading reading);

/// Opens the inputs of the refresh that makes a view forget some of its files.
Inputs OpenInputsToForget(lake::Catalog& catalog, const lake::ObjectPtr& view, const ast::ForgetFiles& statement);

/// Does what must be done before the query is known: reads new files, or asks Spark for the columns of a query that
/// only it understands. Then it binds the view again. Returns nothing if there was nothing to do.
std::optional<Inputs> FetchInputs(lake::Catalog& catalog, const lake::Object& view,
                                  const std::optional<lake::Record>& record, const Inputs& inputs);

/// For a streaming table: takes the new rows of its flows, after which its plan can run.
void RunFlows(Inputs& inputs, int64_t clock_micros);

/// Notes in `record` how far each source was read.
void RecordPositions(const Inputs& inputs, lake::Record& record, write::StagedCommit& commit);

// A new definition cannot be bound until the columns of its files are known. In these, `view` has the new definition
// and properties and no snapshot. The inputs have just their holdings, and are given the copies that those lack. A
// view inherits what the one that it replaces has ingested from files that are gone.

/// Reads the files.
void FetchFirstFiles(lake::Lake& lake, const lake::ObjectPtr& view, Inputs& inputs);
/// Gives tables without rows that have the columns which the files would give. It writes nothing.
void SampleFirstFiles(lake::Lake& lake, const lake::Object& view, Inputs& inputs);
/// Completes such inputs once the definition is bound.
Inputs InputsOfNew(lake::Catalog& catalog, const lake::ObjectName& name, view::BoundView bound, Inputs fetched);
/// Throws kDataAtRisk if the new definition would discard the only copy of some rows.
void RefuseLossOfData(lake::Lake& lake, const lake::Object& replaced, const Inputs& inputs, int64_t clock_micros);

}  // namespace mlv::source
