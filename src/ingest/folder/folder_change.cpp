#include "ingest/folder/folder_change.h"

#include <fmt/format.h>

#include "ingest/files/data_file.h"
#include "ingest/folder/comparison.h"
#include "lake/taken_rows.h"

namespace mlv::ingest {
namespace {

/// Empty if the list, or the rows that it stands for, cannot be read.
std::optional<TakenByPath> ReadTakenList(const storage::Place& view, const lake::Taken& taken) {
  if (!lake::IsIntact(view, taken)) return std::nullopt;
  const storage::Place list = lake::FolderOfTaken(view).Child(taken.list);
  TakenByPath files;
  try {
    for (lake::ListedFile& file : lake::DecodeFileList(list.Read().value_or(""), list.path()))
      files[file.path] = std::move(file);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidFile) throw;
    return std::nullopt;
  }
  return files;
}

/// A sentence around the names of the files, if there are any.
void WarnOfFiles(FolderChange& change, std::string_view before, const std::vector<std::string>& paths,
                 std::string_view after) {
  if (!paths.empty())
    change.warnings.push_back(fmt::format("{} {}{}", before, NameSomeFiles(paths[0], paths.size()), after));
}

void ReportRewritten(FolderChange& change, const std::vector<std::string>& paths) {
  if (paths.empty()) return;
  const std::string fault = NameSomeFiles(paths[0], paths.size()) + " changed after being taken";
  if (change.settings.modes.changed_files == ChangedFiles::kIgnore) {
    change.warnings.push_back(fault + "; the view keeps the rows that it took.");
    return;
  }
  throw Error(
      {.code = ErrorCode::kInvalidFile,
       .message = fault + ", and APPEND_ONLY removes no rows",
       .hint = fmt::format("To take new content in place of the old, set the view's property '{}' to 'REPLACE', "
                           "or 'refresh_mode' to 'MIRROR'. To keep the old rows, set the first to 'IGNORE'.",
                           lake::kChangedFilesProperty)});
}

void RereadAll(FolderChange& change, FolderListing& listing) {
  change.rereads = true;
  change.to_take = std::move(listing.files);
  change.to_remove.clear();
  change.kept.clear();
}

}  // namespace

FolderChange CompareFolder(const lake::Lake& lake, FolderSettings settings, const storage::Place& view,
                           std::optional<lake::Taken> before, Reread reread) {
  FolderListing listing = ListLocation(lake, settings.location, settings.options.format.value());
  const FolderMode mode = listing.is_single_file ? FolderMode::kFull : settings.modes.refresh;
  FolderChange change{.settings = std::move(settings),
                      .view = view,
                      .before = std::move(before),
                      .hashes = std::make_shared<FileHashes>(view)};
  std::optional<TakenByPath> taken = change.before ? ReadTakenList(view, *change.before) : std::nullopt;
  FolderComparison comparison(change, taken.value_or(TakenByPath()), mode);
  comparison.Compare(listing.files);
  change.description = taken ? comparison.Describe() : "is not on record as read";
  if (!taken || reread == Reread::kAlways || (mode == FolderMode::kFull && !change.empty())) {
    change.lost = comparison.gone();
    WarnOfFiles(change, "The rows of", change.lost,
                " are no longer in the view, since only files that are still there can be read again.");
    if (!taken && mode == FolderMode::kAppendOnly && (change.before || reread == Reread::kIfNeeded)) {
      change.warnings.emplace_back(
          "What it had taken is lost, so it now has only the rows of files that are still there.");
    }
    RereadAll(change, listing);
  } else {
    ReportRewritten(change, comparison.rewritten());
    WarnOfFiles(change, "Skipped", comparison.newly_moved(),
                ", whose content was taken before under a name that is gone.");
  }
  if (!change.empty())
    WarnOfFiles(change, "Left out", listing.passed_over, ", not named as data of the view's format.");
  return change;
}

}  // namespace mlv::ingest
