#pragma once

#include <cstdint>

#include "delta/staging_folder.h"
#include "engine/fwd.h"
#include "lake/fwd.h"
#include "plan/expression.h"

namespace mlv::write {

/// A query's rows, computed once and kept in files for as long as this lives. It is for work that reads them several
/// times, when the query is costly or might not give the same rows twice.
class ScratchRows {
 public:
  /// The files go in a hidden folder of `table`. The query's columns may have any names, and types that can be stored.
  ScratchRows(lake::Lake& lake, const storage::Place& table, const engine::Query& query);

  /// A scan of the rows, with the query's columns and their ids. Use plan::MakeCopy to join it with itself.
  const plan::PlanPtr& plan() const { return plan_; }
  int64_t size() const { return size_; }

 private:
  delta::StagingFolder folder_;
  plan::PlanPtr plan_;
  int64_t size_ = 0;
};

}  // namespace mlv::write
