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

/// Returns nothing if the folder itself is gone.
std::optional<lake::FolderListing> TryToList(lake::Lake& lake, const FolderSettings& settings) {
  try {
    return ListFiles(lake, settings);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kPathNotFound) throw;
    return std::nullopt;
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

std::set<std::string> ChooseForgotten(lake::Lake& lake, const ast::ForgetFiles& statement, FolderChange& change) {
  std::set<std::string> paths;
  const auto add = [&](const std::vector<state::IngestedFile>& files) {
    for (const state::IngestedFile& file : files) paths.insert(file.path);
  };
  const std::vector<state::IngestedFile>& files = change.before.value().files;
  if (statement.scope == Scope::kAll) add(files);
  if (statement.scope == Scope::kMissing) {
    // A disk that is not mounted must not pass for an empty folder.
    const lake::FolderListing listing = ListFiles(lake, change.settings);
    add(FolderComparison(lake, change, listing.files).FindMissing());
  }
  for (const std::string& pattern : statement.patterns) add(FindMatching(lake, files, pattern));
  return paths;
}

void WarnOfFilesStillThere(const std::vector<state::IngestedFile>& forgotten, const lake::FolderListing& listing,
                           FolderChange& change) {
  std::vector<state::IngestedFile> there;
  std::ranges::copy_if(forgotten, std::back_inserter(there), [&](const state::IngestedFile& file) {
    return std::ranges::binary_search(listing.files, file.seen_at, {}, &lake::FoundFile::path);
  });
  if (there.empty()) return;
  change.warnings.push_back(fmt::format("The next refresh takes {} anew, unless you delete {} first.",
                                        formats::NameSomeFiles(there[0].seen_at, there.size()),
                                        there.size() == 1 ? "it" : "them"));
}

/// Also appends the folder's ingested files to `taken`.
FolderChange PlanForgettingIn(lake::Lake& lake, const lake::Object& view, const FolderSettings& settings,
                              const ast::ForgetFiles& statement, std::vector<state::IngestedFile>& taken) {
  FolderChange change = StartChange(lake, settings, view.place);
  const std::optional<lake::FolderListing> listing = TryToList(lake, change.settings);
  StoredState stored_state =
      ReadStoredState(lake, view, change.settings, *change.hashes, listing && listing->is_single_file);
  if (!stored_state.manifest && statement.scope != Scope::kAll) RefuseLostState(view.name);
  std::vector<state::IngestedFile> forgotten;
  change.before = stored_state.manifest;
  if (change.before) {
    Append(taken, change.before->files);
    const std::set<std::string> paths = ChooseForgotten(lake, statement, change);
    for (const state::IngestedFile& file : change.before->files)
      (paths.contains(file.path) ? forgotten : change.kept).push_back(file);
    change.to_remove.assign(paths.begin(), paths.end());
  }
  if (stored_state.manifest && (stored_state.has_rows || change.kept.empty())) {
    // The rows that stay have not been read again, so the manifest goes on naming the options that they were read with.
    change.settings.options_hash = change.before->options_hash;
    change.passed_over = change.before->passed_over;
    change.rereads = change.kept.empty();
    if (listing) WarnOfFilesStillThere(forgotten, *listing, change);
  } else {
    if (stored_state.manifest) stored_state.manifest->files = std::exchange(change.kept, {});
    change.to_remove.clear();
    CompleteChange(lake, listing.value_or(lake::FolderListing()), std::move(stored_state), Reread::kAlways, change);
    change.warnings.emplace_back("Its copy of the files was lost, so it has read those that are there.");
  }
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
  FolderChange change = StartChange(lake, SettingsOf(*view.definition, view.properties), view.place);
  const lake::FolderListing listing = TryToList(lake, change.settings).value_or(lake::FolderListing());
  StoredState stored_state = ReadStoredState(lake, view, change.settings, *change.hashes, listing.is_single_file);
  if (stored_state.may_hold_data) RefuseLostState(view.name);
  change.before = std::move(stored_state.manifest);
  return FolderComparison(lake, change, listing.files).FindSoleCopies();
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
