#include "ingest/folder/forgetting.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "formats/input_files.h"
#include "ingest/folder/comparison.h"

namespace mlv::ingest {
namespace {

using Scope = ast::ForgetFiles::Scope;

/// Lists no files if the folder itself is gone.
lake::FolderListing ListIfThere(lake::Lake& lake, const FolderSettings& settings) {
  try {
    return ListFiles(lake, settings);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kPathNotFound) throw;
    return {};
  }
}

/// Finds the files that match a pattern. It is spelled as the view's path is, and a folder matches the files below it.
std::vector<state::IngestedFile> FindMatching(const lake::Lake& lake, const std::vector<state::IngestedFile>& files,
                                              const std::string& given) {
  if (Trim(given).empty()) throw Error(ErrorCode::kPathNotFound, "the path of the files to forget is empty");
  std::string pattern = lake::NormalizeLocation(lake, given);
  if (pattern.ends_with('/')) pattern.pop_back();
  std::vector<state::IngestedFile> found;
  const auto collect = [&](const auto& matches) {
    std::ranges::copy_if(files, std::back_inserter(found),
                         [&](const state::IngestedFile& file) { return matches(file.path) || matches(file.seen_at); });
  };
  // A path that was ingested is taken literally, even with a bracket in it.
  collect([&](const std::string& path) { return path == pattern || path.starts_with(pattern + '/'); });
  if (found.empty())
    collect([&](const std::string& path) {
      return formats::MatchesGlob(pattern, path) || formats::MatchesGlob(pattern + "/**", path);
    });
  return found;
}

void RequireMatch(const lake::Lake& lake, const lake::Object& view, const std::vector<state::IngestedFile>& files,
                  const std::string& pattern) {
  if (!FindMatching(lake, files, pattern).empty()) return;
  throw Error({.code = ErrorCode::kPathNotFound,
               .message = fmt::format("{} has taken no file that matches {}", view.name.Quoted(),
                                      QuoteString(lake::NormalizeLocation(lake, pattern))),
               .hint = files.empty() ? ""
                                     : fmt::format("Give paths as __filepath__ has them, such as {}.",
                                                   QuoteString(files[0].path))});
}

std::set<std::string> ChooseForgotten(lake::Lake& lake, const ast::ForgetFiles& statement, const ViewFolder& folder) {
  std::set<std::string> paths;
  const auto add = [&](const std::vector<state::IngestedFile>& files) {
    for (const state::IngestedFile& file : files) paths.insert(file.path);
  };
  const std::vector<state::IngestedFile>& files = folder.before.value().files;
  if (statement.scope == Scope::kAll) add(files);
  if (statement.scope == Scope::kMissing) {
    // A disk that is not mounted must not pass for an empty folder.
    add(FindMissing(lake, folder, ListFiles(lake, folder.settings).files));
  }
  for (const std::string& pattern : statement.patterns) add(FindMatching(lake, files, pattern));
  return paths;
}

std::vector<std::string> WarnOfFilesStillThere(const std::vector<state::IngestedFile>& forgotten,
                                               const lake::FolderListing& listing) {
  std::vector<state::IngestedFile> there;
  std::ranges::copy_if(forgotten, std::back_inserter(there), [&](const state::IngestedFile& file) {
    return std::ranges::binary_search(listing.files, file.seen_at, {}, &lake::FoundFile::path);
  });
  if (there.empty()) return {};
  return {fmt::format("The next refresh takes {} anew, unless you delete {} first.",
                      formats::NameSomeFiles(there[0].seen_at, there.size()), there.size() == 1 ? "it" : "them")};
}

/// Plans to remove the rows of the forgotten files, and to read none.
FolderChange PlanRemoval(ViewFolder folder, FileChoice files) {
  // The rows that stay have not been read again, so the manifest goes on naming the options that they were read with.
  folder.settings.options_hash = folder.before.value().options_hash;
  FolderChange change{std::move(folder), std::move(files)};
  change.passed_over = change.before.value().passed_over;
  change.rereads = change.files.kept.empty();
  return change;
}

/// Also appends the folder's ingested files to `taken`.
FolderChange PlanForgettingIn(lake::Lake& lake, const lake::Object& view, const FolderSettings& settings,
                              const ast::ForgetFiles& statement, std::vector<state::IngestedFile>& taken) {
  ViewFolder folder = OpenFolder(lake, settings, view.place);
  const lake::FolderListing listing = ListIfThere(lake, settings);
  StoredState stored_state = ReadStoredState(lake, view, settings, *folder.hashes, listing.is_single_file);
  if (!stored_state.manifest && statement.scope != Scope::kAll) RefuseLostState(view.name);
  std::vector<state::IngestedFile> forgotten;
  FileChoice files;
  folder.before = stored_state.manifest;
  if (stored_state.manifest) {
    Append(taken, stored_state.manifest->files);
    const std::set<std::string> paths = ChooseForgotten(lake, statement, folder);
    for (const state::IngestedFile& file : stored_state.manifest->files)
      (paths.contains(file.path) ? forgotten : files.kept).push_back(file);
    files.to_remove.assign(paths.begin(), paths.end());
    files.warnings = WarnOfFilesStillThere(forgotten, listing);
    stored_state.manifest->files = files.kept;
  }
  const bool is_lost = !stored_state.manifest || (!stored_state.has_rows && !files.kept.empty());
  FolderChange change = is_lost ? PlanChange(lake, std::move(folder), listing, std::move(stored_state), Reread::kAlways)
                                : PlanRemoval(std::move(folder), std::move(files));
  if (is_lost)
    change.files.warnings.emplace_back("Its copy of the files was lost, so it has read those that are there.");
  change.repairs = true;
  change.description = fmt::format(
      "it forgot {}", statement.scope == Scope::kAll ? "all its files" : Counted(std::ssize(forgotten), "file"));
  return change;
}

}  // namespace

std::vector<FolderChange> PlanForgetting(lake::Lake& lake, const lake::Object& view,
                                         const std::vector<FolderSettings>& folders,
                                         const ast::ForgetFiles& statement) {
  std::vector<FolderChange> changes;
  std::vector<state::IngestedFile> taken;
  changes.reserve(folders.size());
  for (const FolderSettings& settings : folders)
    changes.push_back(PlanForgettingIn(lake, view, settings, statement, taken));
  for (const std::string& pattern : statement.patterns) RequireMatch(lake, view, taken, pattern);
  return changes;
}

std::vector<state::IngestedFile> FindSoleCopies(lake::Lake& lake, const lake::Object& view) {
  if (!view.definition || !view.definition->files) return {};
  ViewFolder folder = OpenFolder(lake, SettingsOf(*view.definition, view.properties), view.place);
  const lake::FolderListing listing = ListIfThere(lake, folder.settings);
  StoredState stored_state = ReadStoredState(lake, view, folder.settings, *folder.hashes, listing.is_single_file);
  if (stored_state.may_hold_data) RefuseLostState(view.name);
  folder.before = std::move(stored_state.manifest);
  return FindMissingHeld(lake, folder, listing.files);
}

void RequireNoSoleCopies(lake::Lake& lake, const lake::Object& view, std::string_view action) {
  const std::vector<state::IngestedFile> lost = FindSoleCopies(lake, view);
  if (lost.empty()) return;
  throw Error(
      {.code = ErrorCode::kDataAtRisk,
       .message = fmt::format("{} has the only copy of the rows of {}, and {} would discard it", view.name.Quoted(),
                              NameTakenFiles(lost), action),
       .hint = "Nothing was changed. To give those rows up, first run " + ForgetStatement(view.name, "ALL FILES")});
}

}  // namespace mlv::ingest
