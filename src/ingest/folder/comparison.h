#pragma once

#include <span>
#include <string>
#include <vector>

#include "ingest/folder/folder_change.h"

// Compares a folder's files with the ingested ones.
namespace mlv::ingest {

struct PresentFiles {
  std::vector<lake::FoundFile> sound;
  /// The files that are there, but cannot be unpacked.
  std::vector<state::BadFile> broken;
};

struct ComparisonRules {
  FolderMode mode = FolderMode::kAppendOnly;
  /// Whether all present files are to be read, whatever has changed.
  bool rereads = false;
  /// Whether the ingested rows are intact. If not, every earlier file must be read again.
  bool has_rows = true;
};

struct Comparison {
  FileChoice files;
  /// These two are as in FolderChange.
  bool rereads = false;
  bool finishes_file = false;
  /// Words such as "2 new files, 1 changed file". Empty if no file has changed.
  std::string counts;
};

Comparison CompareFiles(lake::Lake& lake, const ViewFolder& folder, const PresentFiles& present, ComparisonRules rules);

/// Returns the ingested files that are not recognised among `files`.
std::vector<state::IngestedFile> FindMissing(lake::Lake& lake, const ViewFolder& folder,
                                             std::span<const lake::FoundFile> files);
/// Returns the missing files that were ingested as APPEND_ONLY, of whose rows the view has the only copy.
std::vector<state::IngestedFile> FindMissingHeld(lake::Lake& lake, const ViewFolder& folder,
                                                 std::span<const lake::FoundFile> files);

/// Returns "a.csv" or "a.csv and 2 other files", with the __filepath__ of the first file.
std::string NameTakenFiles(const std::vector<state::IngestedFile>& files);

}  // namespace mlv::ingest
