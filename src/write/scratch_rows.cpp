#include "write/scratch_rows.h"

#include <fmt/format.h>

#include "delta/transaction.h"
#include "engine/engine.h"
#include "engine/sources.h"
#include "lake/lake.h"

namespace mlv::write {

// The files make up a table that is never committed. It maps its columns, so that nested fields may have any names.
ScratchRows::ScratchRows(lake::Lake& lake, const storage::Place& table, const engine::Query& query) : folder_(table) {
  const plan::Columns& columns = query.plan->columns;
  delta::Metadata metadata{.properties = {{"delta.columnMapping.mode", "name"}}};
  for (const plan::Column& column : columns) {
    metadata.schema.push_back({.name = fmt::format("c{}", metadata.schema.size()), .type = column.type});
  }
  const plan::PlanPtr named = plan::MakeProject(query.plan, plan::MakeReferences(columns), FieldNames(metadata.schema));
  // A write that starts over deletes its empty folder, which must not be the one that holds the lock.
  const storage::Place place = folder_.place().Child("rows");
  delta::Transaction transaction(delta::Log(place, lake.database()), nullptr);
  transaction.SetMetadata(std::move(metadata));
  engine::WriteResult written = lake.engine().Write({.plan = named, .clock_micros = query.clock_micros}, {},
                                                    {.location = place, .metadata = transaction.metadata()});
  size_ = written.rows_written;
  transaction.Add(std::move(written.files));
  const auto rows = std::make_shared<engine::DeltaSource>(std::vector{table.name()}, transaction.Preview());
  plan_ = plan::MakePlan(plan::Scan{rows}, columns);
}

}  // namespace mlv::write
