#pragma once

#include <set>
#include <string>
#include <vector>

#include "incremental/derivation.h"
#include "refresh/refresh_plan.h"
#include "write/row_edit.h"

// The steps of an incremental refresh, between the logs of its sources and the rules in incremental/.
namespace mlv::refresh {

incremental::TableChanges ChangesOfSources(const RefreshPlan& plan);
/// The clock of the last refresh, if the view reads the clock and it has moved since.
std::optional<int64_t> EarlierClock(const RefreshPlan& plan);

/// The net change of a view's query, before its constraints. If it has deletions, it is distinct and held.
incremental::Change ChangeOfView(const plan::PlanPtr& query, incremental::Derivation& derivation);

/// Where the rows that the change deletes are stored. Throws kNotIncremental if any is not.
write::RowAddresses FindRowsToRemove(const RefreshPlan& plan, const incremental::Change& change,
                                     engine::Engine& engine);

/// A warning if removing these rows means copying many more, which deletion vectors would avoid.
std::vector<std::string> AdviseOnRewrites(const lake::Object& view, const write::RowAddresses& removed);

/// Lets the views of the run that read this one have its change without reading it back from the files.
void OfferChange(lake::Catalog& catalog, const RefreshPlan& plan, const incremental::Change& change,
                 const delta::SnapshotPtr& committed);

}  // namespace mlv::refresh
