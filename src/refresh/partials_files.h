#pragma once

#include <optional>
#include <string>
#include <vector>

#include "incremental/partial_aggregates.h"
#include "lake/record.h"
#include "state/store.h"
#include "write/staged_commit.h"

namespace mlv::refresh {

/// The files with the partial results of one node of a plan, as one refresh finds and changes them.
class PartialsFiles {
 public:
  /// Starts from the files that `stored` has for the key, if they are all there.
  PartialsFiles(write::StagedCommit& commit, std::string key, plan::Columns columns,
                const std::vector<lake::StoredPartials>& stored = {});

  bool exist() const { return files_.has_value(); }
  /// A scan of the present rows.
  plan::PlanPtr Read(engine::RowAddress address = engine::RowAddress::kOmit) const;

  void ReplaceAll(const plan::PlanPtr& rows);
  /// The removed rows must come from Read, with their addresses. What it writes is as large as the change.
  void Replace(const incremental::TouchedGroups& groups);

  lake::StoredPartials ForRecord() const { return {.key = key_, .files = files_.value()}; }

 private:
  write::StagedCommit& commit_;
  std::string key_;
  plan::Columns columns_;
  state::Store store_;
  std::optional<state::Files> files_;
};

/// Whether Parquet files give rows of these columns back exactly.
bool AreStorable(const plan::Columns& columns);

/// Deletes the view's indexes of partial results, if a file that may have had one is among `before` and not `after`.
void DropIndexesOfPartials(write::StagedCommit& commit, const std::vector<lake::StoredPartials>& before,
                           const std::vector<lake::StoredPartials>& after);

}  // namespace mlv::refresh
