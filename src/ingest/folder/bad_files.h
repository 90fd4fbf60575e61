#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ingest/folder/comparison.h"
#include "ingest/folder/folder_change.h"

// On request, a file that cannot be read is set aside, so that it does not hold back the others. Rows that an earlier
// version of the file gave stay. It is tried again once its bytes or the view's options change.
namespace mlv::ingest {

/// Tells the files that cannot be unpacked from the others, which must be done before they are compared.
PresentFiles SetAsideBrokenArchives(const ViewFolder& folder, const std::vector<lake::FoundFile>& files);

/// Returns `choice` without the files that an earlier refresh has set aside, unless their bytes have changed.
FileChoice HoldBackBadFiles(const ViewFolder& folder, FileChoice choice);

/// Returns the change without the files at fault, after reading its files has failed with `error`. Returns nothing if
/// the view does not ask for this, no file is at fault, or nothing is left to give the columns.
std::optional<FolderChange> SetAsideBadFiles(lake::Lake& lake, const Error& error, FolderChange change);

/// Returns a sentence for each of the first few files that are set aside, and one with their number if there are more.
std::vector<std::string> DescribeBadFiles(const FolderChange& change);

}  // namespace mlv::ingest
