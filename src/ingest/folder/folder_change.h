#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingest/folder/file_hashes.h"
#include "ingest/folder/settings.h"
#include "ingest/folder/stored_state.h"
#include "lake/layout.h"
#include "lake/object.h"
#include "state/ingested_files.h"

namespace mlv::ingest {

/// Which of the types that earlier files have established are inferred again. Those of columns without any value always
/// are.
enum class Inference : uint8_t {
  kNone,
  kText,   // The types of the STRING columns.
  kTypes,  // All types, while the set of columns stays.
  kAll,    // All types, and the set of columns too. This requires that no earlier row stays.
};

/// A place where a view reads files, with what the view has ingested from there.
struct ViewFolder {
  FolderSettings settings;
  /// The folder of the view's ingested rows, and their manifest. `before` is empty for a new view.
  storage::Place folder;
  std::optional<state::Manifest> before;
  std::shared_ptr<FileHashes> hashes;

  lake::ObjectName view_name() const { return lake::NameOfFolder(folder.Parent()); }
  /// Whether the files were last read with other options.
  bool HasNewOptions() const { return before && before->options_hash != settings.options_hash; }
};

/// Which files are read, and what becomes of the rows of earlier ones.
struct FileChoice {
  std::vector<lake::FoundFile> to_take;
  /// The values of __filepath__ whose rows are removed, and the files whose rows stay as they are.
  std::vector<std::string> to_remove;
  std::vector<state::IngestedFile> kept;
  /// Maps the path of a file in `to_take` to each value in `to_remove` whose rows give way to that file.
  std::multimap<std::string, std::string> superseded;
  /// The labels in `to_take` of files that were ingested before, which a stream needs so as not to pass on a row twice.
  /// A file that has grown since maps to the __filepath__ of its earlier rows.
  std::map<std::string, std::optional<std::string>> taken_before;
  std::vector<state::BadFile> set_aside;
  /// Warnings for the user, as whole sentences.
  std::vector<std::string> warnings;

  bool empty() const { return to_take.empty() && to_remove.empty(); }
};

/// The plan of what a refresh would ingest from a view's files now, and what it would remove.
struct FolderChange : ViewFolder {
  FileChoice files;
  /// Whether all present files are read, so that the view must be rebuilt.
  bool rereads = false;
  /// Whether the bookkeeping must be written anew, even if no row changes.
  bool repairs = false;
  /// Whether a file from which types were inferred turns out to have been half written.
  bool finishes_file = false;
  Inference inference = Inference::kNone;
  /// Whether the rows are to outlive their files.
  bool holds_rows = false;
  /// The paths of the files that are left out because they have another format.
  std::vector<std::string> passed_over;
  /// Whether the stored manifest is out of date, as when a file has moved.
  bool is_manifest_stale = false;
  /// Words that can follow the location, such as "has 2 new files".
  std::string description;

  bool InfersAllTypes() const { return inference == Inference::kTypes || inference == Inference::kAll; }
  bool empty() const { return !rereads && !repairs && files.empty(); }
};

enum class Reread : uint8_t {
  kIfNeeded,
  kAlways,
  kAnew,  // Like kAlways, but also infers the columns anew, unless rows of files that are gone rely on them.
};

/// Opens a place where the view in the folder `view` reads files. The result has no manifest yet.
ViewFolder OpenFolder(lake::Lake& lake, FolderSettings settings, const storage::Place& view);

/// Lists the files and plans the change. It reads only the files whose size or times have changed. `stored` is the view
/// that is refreshed or replaced, or null. Throws kDataAtRisk if a row that APPEND_ONLY has ingested would be lost, or
/// if it is unclear whether a file was ingested. Throws kPathNotFound for a missing folder.
FolderChange CompareFolder(lake::Lake& lake, FolderSettings settings, const storage::Place& view,
                           const lake::Object* stored, Reread reread);

/// The second half of CompareFolder, for a caller that has the listing and the stored state.
FolderChange PlanChange(lake::Lake& lake, ViewFolder folder, const lake::FolderListing& listing,
                        StoredState stored_state, Reread reread);

/// Plans to read all files again in place of `change`, whose earlier rows must be intact.
FolderChange PlanRereading(lake::Lake& lake, const FolderChange& change);

/// Updates the manifest after a refresh that ingested nothing. A failure is not reported, since the next refresh either
/// sees the same or asks the user.
void AmendManifest(const FolderChange& change);

}  // namespace mlv::ingest
