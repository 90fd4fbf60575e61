#pragma once

#include <string>
#include <vector>

#include "ingest/folder/folder_change.h"

// On request, a file that cannot be read is set aside, so that it does not hold back the others. The rows that an
// earlier form of it gave stay. It is tried again once its bytes change, or the options do.
namespace mlv::ingest {

/// Sets aside the files that cannot be unpacked, and returns the others. It comes before the files are compared.
std::vector<lake::FoundFile> SetAsideBrokenArchives(FolderChange& change, std::vector<lake::FoundFile> files);

/// Keeps the change from taking the files that an earlier refresh has set aside.
void HoldBackBadFiles(FolderChange& change);

/// After reading the change's files has failed with `error`: sets aside those that are at fault. Returns false if the
/// view does not ask for that, or if no file is at fault.
bool SetAsideBadFiles(lake::Lake& lake, const Error& error, FolderChange& change);

/// A sentence for each of the first few.
std::vector<std::string> DescribeBadFiles(const FolderChange& change);

}  // namespace mlv::ingest
