#include "ingest/folder/folder_change.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/text.h"
#include "ingest/folder/bad_files.h"
#include "ingest/folder/comparison.h"
#include "lake/lake.h"
#include "state/ingested_rows.h"

namespace mlv::ingest {
namespace {

Inference ChooseInference(const FolderChange& change, Reread reread) {
  if (!change.before) return Inference::kNone;
  const std::vector<state::IngestedFile>& earlier = change.before->files;
  if (change.files.kept.empty() && !change.files.to_take.empty()) {
    const bool has_forgotten_all =
        earlier.empty() && change.holds_rows && change.settings.modes.schema == SchemaMode::kDynamic;
    if (reread == Reread::kAnew || change.HasNewOptions() || has_forgotten_all) return Inference::kAll;
    if (change.finishes_file && earlier.size() == 1) return Inference::kAll;
  }
  if (change.rereads && change.settings.MirrorsQuery() && !change.files.to_take.empty()) return Inference::kTypes;
  return change.finishes_file ? Inference::kText : Inference::kNone;
}

// A file of another format is reported when it appears, and again whenever other files are ingested without it.
std::vector<std::string> WarnOfPassedOver(const FolderChange& change) {
  std::vector<std::string> paths;
  std::ranges::set_difference(change.passed_over,
                              change.before ? change.before->passed_over : std::vector<std::string>(),
                              std::back_inserter(paths));
  if (paths.empty() && !change.empty()) paths = change.passed_over;
  if (paths.empty()) return {};
  return {fmt::format("Left out {}, not named as data of the view's format.",
                      formats::NameSomeFiles(paths[0], paths.size()))};
}

/// `counts` is Comparison::counts.
std::string DescribeChange(const FolderChange& change, const std::string& counts, bool has_rows) {
  if (!change.before) return "is not on record as read";
  if (!has_rows) return "is read again, since the copy of its rows is damaged";
  if (change.empty() && !change.files.set_aside.empty())
    return fmt::format("has {} set aside", Counted(std::ssize(change.files.set_aside), "file"));
  if (!counts.empty()) return "has " + counts;
  if (change.HasNewOptions()) return "was read with other options";
  return change.repairs ? "had its list of files recovered" : "unchanged";
}

bool DiffersFromManifest(const FolderChange& change) {
  return change.before &&
         (change.files.kept != change.before->files || change.passed_over != change.before->passed_over ||
          change.files.set_aside != change.before->set_aside);
}

}  // namespace

ViewFolder OpenFolder(lake::Lake& lake, FolderSettings settings, const storage::Place& view) {
  const storage::Place folder = state::FolderOfIngested(view, settings.slot);
  auto hashes = std::make_shared<FileHashes>(lake.database(), formats::InputRequest{.options = settings.options},
                                             folder.Child(state::kHashCacheName));
  return {.settings = std::move(settings), .folder = folder, .hashes = std::move(hashes)};
}

FolderChange CompareFolder(lake::Lake& lake, FolderSettings settings, const storage::Place& view,
                           const lake::Object* stored, Reread reread) {
  ViewFolder folder = OpenFolder(lake, std::move(settings), view);
  const lake::FolderListing listing = ListFiles(lake, folder.settings);
  StoredState stored_state;
  if (stored != nullptr)
    stored_state = ReadStoredState(lake, *stored, folder.settings, *folder.hashes, listing.is_single_file);
  if (stored_state.may_hold_data) RefuseLostState(lake::NameOfFolder(view));
  return PlanChange(lake, std::move(folder), listing, std::move(stored_state), reread);
}

FolderChange PlanChange(lake::Lake& lake, ViewFolder folder, const lake::FolderListing& listing,
                        StoredState stored_state, Reread reread) {
  folder.before = std::move(stored_state.manifest);
  const FolderMode mode = folder.settings.modes.RefreshOf(listing.is_single_file);
  const bool rereads = reread != Reread::kIfNeeded || !folder.before || !stored_state.has_rows ||
                       folder.HasNewOptions() || (mode == FolderMode::kFull && stored_state.is_recovered);
  Comparison compared = CompareFiles(lake, folder, SetAsideBrokenArchives(folder, listing.files),
                                     {.mode = mode, .rereads = rereads, .has_rows = stored_state.has_rows});
  if (reread == Reread::kIfNeeded) compared.files = HoldBackBadFiles(folder, std::move(compared.files));

  FolderChange change{std::move(folder), std::move(compared.files)};
  change.rereads = compared.rereads;
  change.repairs = stored_state.is_recovered;
  change.finishes_file = compared.finishes_file;
  change.holds_rows = mode == FolderMode::kAppendOnly;
  change.passed_over = listing.passed_over;
  change.inference = ChooseInference(change, reread);
  change.is_manifest_stale = stored_state.lacks_manifest || DiffersFromManifest(change);
  change.description = DescribeChange(change, compared.counts, stored_state.has_rows);
  Append(change.files.warnings, WarnOfPassedOver(change));
  return change;
}

FolderChange PlanRereading(lake::Lake& lake, const FolderChange& change) {
  return PlanChange(lake, static_cast<const ViewFolder&>(change), ListFiles(lake, change.settings),
                    {.manifest = change.before, .has_rows = true, .is_recovered = change.repairs}, Reread::kAlways);
}

void AmendManifest(const FolderChange& change) {
  if (!change.is_manifest_stale) return;
  state::Manifest manifest = change.before.value();
  manifest.files = change.files.kept;
  manifest.passed_over = change.passed_over;
  manifest.set_aside = change.files.set_aside;
  try {
    if (change.folder.Child(manifest.ingested.list).Exists()) state::WriteManifest(change.folder, manifest);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see the declaration
  }
}

}  // namespace mlv::ingest
