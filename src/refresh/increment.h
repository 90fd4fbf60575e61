#pragma once

#include <set>
#include <string>
#include <vector>

#include "incremental/derivation.h"
#include "refresh/refresh_plan.h"
#include "write/row_edit.h"

// The parts of an incremental refresh that connect the sources' logs and the view's files to the rules in incremental/.
namespace mlv::refresh {

incremental::TableChanges ChangesOfSources(const RefreshPlan& plan);
/// Returns the clock of the last refresh, if the view reads the clock and it has moved since.
std::optional<int64_t> EarlierClock(const RefreshPlan& plan);

/// Returns the net change of a view's query, before its constraints. A change with deletions is held, unless it is that
/// of a moving date window.
incremental::Change ChangeOfView(const plan::PlanPtr& query, incremental::Derivation& derivation);

/// Finds the stored rows that the change deletes. Throws kNotIncremental if the view lacks any of them.
write::RowAddresses FindRowsToRemove(const RefreshPlan& plan, const incremental::Change& change,
                                     engine::Engine& engine);

/// Returns a warning if removing these rows means copying many more, which deletion vectors would avoid.
std::vector<std::string> AdviseOnRewrites(const lake::Object& view, const write::RowAddresses& removed);

/// Offers the view's change to its dependants in the same run, so that they need not read it back from the files.
void OfferChange(lake::Catalog& catalog, const RefreshPlan& plan, const incremental::Change& change,
                 const delta::SnapshotPtr& committed);

}  // namespace mlv::refresh
