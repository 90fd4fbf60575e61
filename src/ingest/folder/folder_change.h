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

/// Which of the types that earlier files have established are inferred again. Columns without any value always are.
enum class Inference : uint8_t {
  kNone,
  kText,  // Those of the STRING columns.
  kAll,   // All, and the columns too. Only where no earlier row stays.
};

/// What a refresh would take from a view's files now.
struct FolderChange {
  FolderSettings settings;
  /// The folder of the view's copy, and what it has taken. `before` is empty for a new view.
  storage::Place folder;
  std::optional<state::Manifest> before;
  std::shared_ptr<FileHashes> hashes;

  /// Whether all files that are there are read, so that the view must be rebuilt.
  bool rereads = false;
  /// Whether the bookkeeping must be written anew, even if no row changes.
  bool repairs = false;
  /// Whether the files were last read with other options.
  bool has_new_options = false;
  /// Whether a file from which types were inferred turns out to have been half written.
  bool finishes_file = false;
  Inference inference = Inference::kNone;
  /// Whether the rows are to outlive their files.
  bool holds_rows = false;

  std::vector<lake::FoundFile> to_take;
  /// The values of __filepath__ whose rows go, and the files whose rows stay as they are.
  std::vector<std::string> to_remove;
  std::vector<state::IngestedFile> kept;
  /// For a stream, which must not pass on a row twice: the labels in `to_take` of files that were taken before, and for
  /// those among them that have grown since, the __filepath__ of their earlier rows.
  std::map<std::string, std::optional<std::string>> taken_before;
  std::vector<state::BadFile> set_aside;
  /// The files of other formats.
  std::vector<std::string> passed_over;
  /// Whether the stored manifest does not say all that is known now, such as where a file has moved.
  bool has_news = false;

  /// Can follow the location, such as "has 2 new files".
  std::string description = "unchanged";
  /// Whole sentences.
  std::vector<std::string> warnings;

  lake::ObjectName view_name() const { return lake::NameOfFolder(folder.Parent()); }
  bool empty() const { return !rereads && !repairs && to_take.empty() && to_remove.empty(); }
};

enum class Reread : uint8_t {
  kIfNeeded,
  kAlways,
  kAnew,  // Also infers the columns anew, unless rows of files that are gone rely on them.
};

/// A change that does nothing yet, for the view in the folder `view`.
FolderChange StartChange(lake::Lake& lake, FolderSettings settings, const storage::Place& view);

/// Lists the files, and reads only those whose size or times are not as they were. `stored` is the view of files that
/// is refreshed or replaced, or null. No row that APPEND_ONLY has taken is given up: where that would be needed, or
/// where a file may or may not have been taken, it throws kDataAtRisk. It throws kPathNotFound for a missing folder.
FolderChange CompareFolder(lake::Lake& lake, FolderSettings settings, const storage::Place& view,
                           const lake::Object* stored, Reread reread);

/// The second half of that, given the listing and what the view holds.
void CompleteChange(lake::Lake& lake, const lake::FolderListing& listing, StoredState stored_state, Reread reread,
                    FolderChange& change);

/// After a refresh that took nothing: notes in the manifest what it saw. A failure is not reported, since the next
/// refresh sees the same or else asks.
void AmendManifest(const FolderChange& change);

}  // namespace mlv::ingest
