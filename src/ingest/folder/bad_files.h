#pragma once

#include <string>
#include <vector>

#include "ingest/folder/folder_change.h"

// On request, a file that cannot be read is set aside, so that it does not hold back the others. Rows that an earlier
// version of the file gave stay. It is tried again once its bytes or the view's options change.
namespace mlv::ingest {

/// Sets aside the files that cannot be unpacked, and returns the others. Call it before the files are compared.
std::vector<lake::FoundFile> SetAsideBrokenArchives(FolderChange& change, std::vector<lake::FoundFile> files);

/// Keeps the change from ingesting the files that an earlier refresh has set aside, unless their bytes have changed.
void HoldBackBadFiles(FolderChange& change);

/// Sets aside the files at fault, after reading the change's files has failed with `error`. Returns whether to read
/// again: false if the view does not ask for this, no file is at fault, or nothing is left to give the columns.
bool SetAsideBadFiles(lake::Lake& lake, const Error& error, FolderChange& change);

/// Returns a sentence for each of the first few files that are set aside, and one with their number if there are more.
std::vector<std::string> DescribeBadFiles(const FolderChange& change);

}  // namespace mlv::ingest
