#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ingest/folder/file_hashes.h"
#include "ingest/folder/settings.h"
#include "lake/object.h"
#include "state/ingested_files.h"

namespace mlv::ingest {

/// What a stored view of files holds, as far as what is left of its bookkeeping tells.
struct StoredState {
  /// Empty if nothing tells which files it has taken.
  std::optional<state::Manifest> manifest;
  /// Whether the copy of their rows is all there.
  bool has_rows = false;
  /// Its record or its list had to be made up for, so the next refresh must write them anew.
  bool is_recovered = false;
  /// Its manifest had to be made from the list.
  bool lacks_manifest = false;
  /// Set if the view has no manifest, and some of its rows may have no other copy.
  bool may_hold_data = false;
};

/// `is_single_file` is said of the view's path.
StoredState ReadStoredState(lake::Lake& lake, const lake::Object& view, const FolderSettings& settings,
                            const FileHashes& hashes, bool is_single_file);

/// Throws kDataAtRisk for a view whose bookkeeping is lost.
[[noreturn]] void RefuseLostState(const lake::ObjectName& view);

/// The statement that makes a view forget `what`, such as "ALL FILES".
std::string ForgetStatement(const lake::ObjectName& view, std::string_view what);

}  // namespace mlv::ingest
