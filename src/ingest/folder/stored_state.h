#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ingest/folder/file_hashes.h"
#include "ingest/folder/settings.h"
#include "lake/object.h"
#include "state/ingested_files.h"

namespace mlv::ingest {

/// What a stored view has ingested, as far as its remaining bookkeeping tells.
struct StoredState {
  /// Empty if nothing tells which files the view has ingested.
  std::optional<state::Manifest> manifest;
  /// Whether all files of the ingested rows are intact.
  bool has_rows = false;
  /// Whether the record or the list was lost and has been recovered, so that the next refresh must write them anew.
  bool is_recovered = false;
  /// Whether the manifest was lost, and has been rebuilt from the list.
  bool lacks_manifest = false;
  /// Whether the view has no manifest, although some of its rows may have no other copy.
  bool may_hold_data = false;
};

/// Reads or recovers a view's bookkeeping. `is_single_file` says whether the view's path names one file.
StoredState ReadStoredState(lake::Lake& lake, const lake::Object& view, const FolderSettings& settings,
                            const FileHashes& hashes, bool is_single_file);

/// Throws kDataAtRisk for a view whose bookkeeping is lost.
[[noreturn]] void RefuseLostState(const lake::ObjectName& view);

/// Returns the SQL statement that makes a view forget `what`, such as "ALL FILES".
std::string ForgetStatement(const lake::ObjectName& view, std::string_view what);

}  // namespace mlv::ingest
