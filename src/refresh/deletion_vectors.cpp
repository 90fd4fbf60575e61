#include "refresh/deletion_vectors.h"

#include <fmt/format.h>

#include "base/text.h"
#include "lake/definition.h"

namespace mlv::refresh {

std::vector<std::string> ChooseDeletionVectors(const lake::Object& view, int64_t rows, write::StagedCommit& commit) {
  delta::Metadata metadata = commit.transaction().metadata();
  // A streaming table may be created first and given its flow afterwards.
  const bool is_new = !commit.base() || (view.RequireDefinition().is_streaming && commit.base()->files().empty());
  if (!is_new || metadata.properties.contains(lake::kVectorsProperty) ||
      rows < commit.engine().thresholds().large_view_rows || !commit.lake().AllowsAutomaticVectors()) {
    return {};
  }
  lake::SetAutomaticVectors(metadata.properties);
  commit.transaction().SetMetadata(std::move(metadata));
  return {
      fmt::format("{} has {}, so it gets deletion vectors. Spark, Direct Lake, DuckDB and Polars read them, and so "
                  "does delta-rs, but not by to_pyarrow_table or to_pandas. For such readers, create it with "
                  "TBLPROPERTIES ({} = false)",
                  view.name.ToString(), Counted(rows, "row"), lake::kVectorsProperty)};
}

}  // namespace mlv::refresh
