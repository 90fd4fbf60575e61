#pragma once

#include <map>
#include <string>
#include <vector>

#include "erase/scope.h"

// Removes what is left of rows that a table or view no longer has.
namespace mlv::erase {

/// The version of each table, by KeyOf, that is to be its first.
using FirstVersions = std::map<std::string, delta::SnapshotPtr>;

/// Commits a version that changes no row, and whose files have none but live rows. A view's side files are likewise
/// reduced to what it has now, and it moves on to the first versions of its sources, so it needs none of their earlier
/// ones. Throws kDeltaConflict.
delta::SnapshotPtr Seal(lake::Catalog& catalog, const lake::Object& object, const FirstVersions& sources);

/// Deletes all earlier versions, and the table's indexes. Returns the files that it could not delete.
std::vector<storage::Place> DeleteEarlierVersions(lake::Lake& lake, const delta::Snapshot& first);

/// Deletes the retired tables, the samples of failed refreshes, and this user's copies of files in a cloud.
void DeleteLeavings(const Scope& scope);

/// Blanks the messages of failures in the ledger, in which the first release quoted rows. It leaves those from `since`
/// on, and those of the views that are not in the scope. Returns the ledger's table if it may have older versions of
/// them.
lake::ObjectPtr BlankOldMessages(lake::Lake& lake, const Scope& scope, int64_t since_micros);

}  // namespace mlv::erase
