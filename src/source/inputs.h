#pragma once

#include <memory>
#include <optional>
#include <string>

#include "source/source.h"
#include "sql/statement.h"
#include "view/binding.h"

// Turns a view's definition into sources. No other part of a refresh knows which kinds of source there are.
namespace mlv::source {

class Flows;
class FolderSource;

/// A view's definition bound over its sources as they are now.
struct Inputs {
  /// The bound view. It has no plan while the columns of a source are unknown; FetchInputs then binds it again.
  view::BoundView bound;
  view::StoredInputs stored_inputs;
  Sources sources;
  // The folders and flows. They are among the sources, and must be read before the query can run.
  std::vector<std::shared_ptr<FolderSource>> folders;
  std::shared_ptr<const Flows> flows;

  // The combined results of fetching the folders. See Fetched.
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

/// Does the work without which the query cannot be bound: reads new files, or asks Spark for the columns of a query
/// that only Spark understands. Then it binds the view again. Returns nothing if there was no such work.
std::optional<Inputs> FetchInputs(lake::Catalog& catalog, const lake::Object& view,
                                  const std::optional<lake::Record>& record, const Inputs& inputs);

/// Takes the new rows of a streaming table's flows, after which its plan can run. Does nothing for other views.
void RunFlows(Inputs& inputs, int64_t clock_micros);

/// Notes in `record` how far each source was read.
void RecordPositions(const Inputs& inputs, lake::Record& record, write::StagedCommit& commit);

// A new definition cannot be bound until the columns of its files are known. In the functions below, `view` has the new
// definition and properties, and no snapshot. `inputs` has only its stored inputs, and is given the ingested rows that
// those lack. A view inherits the rows that its predecessor has ingested from files that are gone.

/// Ingests the files.
void FetchFirstFiles(lake::Lake& lake, const lake::ObjectPtr& view, Inputs& inputs);
/// Supplies empty tables with the columns that the files would give. It writes nothing.
void SampleFirstFiles(lake::Lake& lake, const lake::Object& view, Inputs& inputs);
/// Completes such inputs once the definition is bound.
Inputs InputsOfNew(lake::Catalog& catalog, const lake::ObjectName& name, view::BoundView bound, Inputs fetched);
/// Throws kDataAtRisk if the new definition would discard the only copy of some rows.
void RefuseLossOfData(lake::Lake& lake, const lake::Object& replaced, const Inputs& inputs, int64_t clock_micros);

}  // namespace mlv::source
