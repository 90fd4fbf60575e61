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
  /// Starts from the files that `stored` lists under `key`, provided that they all still exist.
  PartialsFiles(write::StagedCommit& commit, std::string key, plan::Columns columns,
                const std::vector<lake::StoredPartials>& stored = {});

  bool exist() const { return files_.has_value(); }
  /// Returns a scan of the current rows.
  plan::PlanPtr Read(engine::RowAddress address = engine::RowAddress::kOmit) const;

  void ReplaceAll(const plan::PlanPtr& rows);
  /// Replaces some groups, and writes only as much as they take. `groups.removed` must come from Read, with addresses.
  void Replace(const incremental::TouchedGroups& groups);

  lake::StoredPartials ForRecord() const { return {.key = key_, .files = files_.value()}; }

 private:
  write::StagedCommit& commit_;
  std::string key_;
  plan::Columns columns_;
  state::Store store_;
  std::optional<state::Files> files_;
};

/// Whether rows with these columns survive a round trip through Parquet exactly.
bool AreStorable(const plan::Columns& columns);

/// Deletes the view's indexes of partial results if a file that may have been indexed is in `before` but not in
/// `after`.
void DropIndexesOfPartials(write::StagedCommit& commit, const std::vector<lake::StoredPartials>& before,
                           const std::vector<lake::StoredPartials>& after);

}  // namespace mlv::refresh
