#pragma once

#include <map>
#include <string>
#include <vector>

#include "erase/scope.h"

// Removes the traces of deleted rows: old versions, rows behind deletion vectors, side files and old messages.
namespace mlv::erase {

/// For each table, by KeyOf, the snapshot that will be its oldest once the earlier versions are deleted.
using FirstVersions = std::map<std::string, delta::SnapshotPtr>;

/// Commits a version that changes no row, and whose files hold only live rows. For a view, it also reduces the side
/// files to the live rows, and advances the recorded positions to `sources`, so that the view needs no earlier version
/// of them. Throws kDeltaConflict.
delta::SnapshotPtr Seal(lake::Catalog& catalog, const lake::Object& object, const FirstVersions& sources);

/// Deletes all versions before `first`, and the table's indexes. Returns the files that it could not delete.
std::vector<storage::Place> DeleteEarlierVersions(lake::Lake& lake, const delta::Snapshot& first);

/// Deletes the retired tables, the samples of failed refreshes, and this user's local cache of files in a cloud.
void DeleteRemnants(const Scope& scope);

/// Returns the ledger's table if any version of it may hold a message that BlankOldMessages removes, or else null.
lake::ObjectPtr FindLedgerToBlank(lake::Lake& lake, const Scope& scope, int64_t since_micros);

/// Blanks the ledger's failure messages, in which the first release quoted rows. It spares those from `since_micros`
/// on, and those of views outside the scope.
void BlankOldMessages(lake::Lake& lake, const Scope& scope, int64_t since_micros);

}  // namespace mlv::erase
