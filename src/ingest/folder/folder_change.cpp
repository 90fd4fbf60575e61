#include "ingest/folder/folder_change.h"

#include <fmt/format.h>

#include <algorithm>

#include "ingest/folder/bad_files.h"
#include "ingest/folder/comparison.h"
#include "lake/lake.h"
#include "state/ingested_rows.h"

namespace mlv::ingest {
namespace {

Inference ChooseInference(const FolderChange& change, Reread reread) {
  const std::vector<state::IngestedFile>& earlier = change.before.value().files;
  if (change.kept.empty() && !change.to_take.empty()) {
    const bool has_forgotten_all =
        earlier.empty() && change.holds_rows && change.settings.modes.schema == SchemaMode::kDynamic;
    if (reread == Reread::kAnew || change.has_new_options || has_forgotten_all) return Inference::kAll;
    if (change.finishes_file && earlier.size() == 1) return Inference::kAll;
  }
  if (change.rereads && change.settings.MirrorsQuery() && !change.to_take.empty()) return Inference::kTypes;
  return change.finishes_file ? Inference::kText : Inference::kNone;
}

// A file of another format is reported when it appears, and again whenever other files are ingested without it.
void WarnOfPassedOver(FolderChange& change) {
  std::vector<std::string> paths;
  std::ranges::set_difference(change.passed_over,
                              change.before ? change.before->passed_over : std::vector<std::string>(),
                              std::back_inserter(paths));
  if (paths.empty() && !change.empty()) paths = change.passed_over;
  if (paths.empty()) return;
  change.warnings.push_back(fmt::format("Left out {}, not named as data of the view's format.",
                                        formats::NameSomeFiles(paths[0], paths.size())));
}

}  // namespace

FolderChange StartChange(lake::Lake& lake, FolderSettings settings, const storage::Place& view) {
  const storage::Place folder = state::FolderOfIngested(view, settings.slot);
  auto hashes = std::make_shared<FileHashes>(lake.database(), formats::InputRequest{.options = settings.options},
                                             folder.Child(state::kHashCacheName));
  return {.settings = std::move(settings), .folder = folder, .hashes = std::move(hashes)};
}

FolderChange CompareFolder(lake::Lake& lake, FolderSettings settings, const storage::Place& view,
                           const lake::Object* stored, Reread reread) {
  FolderChange change = StartChange(lake, std::move(settings), view);
  const lake::FolderListing listing = ListFiles(lake, change.settings);
  StoredState stored_state;
  if (stored != nullptr)
    stored_state = ReadStoredState(lake, *stored, change.settings, *change.hashes, listing.is_single_file);
  if (stored_state.may_hold_data) RefuseLostState(lake::NameOfFolder(view));
  CompleteChange(lake, listing, std::move(stored_state), reread, change);
  return change;
}

void CompleteChange(lake::Lake& lake, const lake::FolderListing& listing, StoredState stored_state, Reread reread,
                    FolderChange& change) {
  const FolderMode mode = change.settings.modes.RefreshOf(listing.is_single_file);
  change.before = std::move(stored_state.manifest);
  change.repairs = stored_state.is_recovered;
  change.has_new_options = change.before && change.before->options_hash != change.settings.options_hash;
  change.holds_rows = mode == FolderMode::kAppendOnly;
  change.passed_over = listing.passed_over;
  change.rereads = reread != Reread::kIfNeeded || !change.before || !stored_state.has_rows || change.has_new_options;

  const std::vector<lake::FoundFile> files = SetAsideBrokenArchives(change, listing.files);
  FolderComparison comparison(lake, change, files);
  if (change.holds_rows) {
    comparison.Append(stored_state.has_rows);
  } else {
    comparison.Mirror(mode == FolderMode::kFull);
  }
  change.description = comparison.Describe();
  if (reread == Reread::kIfNeeded) HoldBackBadFiles(change);
  if (change.before) {
    if (!stored_state.has_rows) change.description = "is read again, since the copy of its rows is damaged";
    change.inference = ChooseInference(change, reread);
    change.is_manifest_stale = stored_state.lacks_manifest || change.kept != change.before->files ||
                               change.passed_over != change.before->passed_over ||
                               change.set_aside != change.before->set_aside;
  }
  WarnOfPassedOver(change);
}

FolderChange PlanRereading(lake::Lake& lake, const FolderChange& change) {
  FolderChange again{.settings = change.settings, .folder = change.folder, .hashes = change.hashes};
  CompleteChange(lake, ListFiles(lake, change.settings),
                 {.manifest = change.before, .has_rows = true, .is_recovered = change.repairs}, Reread::kAlways, again);
  return again;
}

void AmendManifest(const FolderChange& change) {
  if (!change.is_manifest_stale) return;
  state::Manifest manifest = change.before.value();
  manifest.files = change.kept;
  manifest.passed_over = change.passed_over;
  manifest.set_aside = change.set_aside;
  try {
    if (change.folder.Child(manifest.ingested.list).Exists()) state::WriteManifest(change.folder, manifest);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see the declaration
  }
}

}  // namespace mlv::ingest
