#include "ingest/folder/bad_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/error_code.h"
#include "base/text.h"
#include "formats/input_files.h"
#include "ingest/folder/new_rows.h"

namespace mlv::ingest {
namespace {

using FoundFiles = std::vector<lake::FoundFile>;

bool SetsAside(const ViewFolder& folder) { return folder.settings.modes.bad_files == BadFiles::kSetAside; }

bool IsFaultOfFile(const Error& error) {
  return error.code() == ErrorCode::kInvalidFile || error.code() == ErrorCode::kSchemaMismatch ||
         error.code() == ErrorCode::kLimitExceeded;
}

/// Leaves a file unread, and keeps the rows that were to give way to it.
FileChoice LeaveUnread(const ViewFolder& folder, FileChoice choice, const std::string& path) {
  std::erase_if(choice.to_take, [&](const lake::FoundFile& file) { return file.path == path; });
  while (const auto entry = choice.superseded.extract(path)) {
    const std::string& label = entry.mapped();
    if (std::erase(choice.to_remove, label) == 0) continue;
    choice.kept.push_back(*std::ranges::find(folder.before.value().files, label, &state::IngestedFile::path));
    // Rows are identified by their path, so no other file can be ingested under that of the rows which stay.
    const auto heir = std::ranges::find(choice.to_take, label, &lake::FoundFile::label);
    if (heir == choice.to_take.end()) continue;
    choice.warnings.push_back(fmt::format("{} is not taken until {} can be read.", heir->path, path));
    const std::string blocked = heir->path;
    choice = LeaveUnread(folder, std::move(choice), blocked);
  }
  return choice;
}

FileChoice SetAside(const ViewFolder& folder, FileChoice choice, const state::BadFile& file) {
  choice.set_aside.push_back(file);
  std::ranges::sort(choice.set_aside, {}, &state::BadFile::path);
  choice = LeaveUnread(folder, std::move(choice), file.path);
  std::ranges::sort(choice.kept, {}, &state::IngestedFile::path);
  return choice;
}

/// Returns the reason why these files cannot be read together, or nothing if they can.
std::optional<std::string> FindFault(lake::Lake& lake, FolderChange change, FoundFiles files) try {
  change.files.to_take = std::move(files);
  if (!change.files.to_take.empty()) InspectNewRows(lake, change);
  return std::nullopt;
} catch (const Error& error) {
  if (!IsFaultOfFile(error)) throw;
  return error.MessageWithoutValues();
}

/// Removes from `files`, again and again, the first that cannot be read together with those before it. Returns those.
FoundFiles TakeOutSuspects(lake::Lake& lake, const FolderChange& change, FoundFiles& files) {
  FoundFiles suspects;
  const auto can_be_read = [&](ptrdiff_t count) {
    return !FindFault(lake, change, {files.begin(), files.begin() + count});
  };
  for (ptrdiff_t sound = 0; !can_be_read(std::ssize(files));) {
    const auto counts = std::views::iota(sound + 1, std::ssize(files));
    sound += std::ranges::distance(counts.begin(), std::ranges::partition_point(counts, can_be_read));
    suspects.push_back(files.at(static_cast<size_t>(sound)));
    files.erase(files.begin() + sound);
  }
  return suspects;
}

}  // namespace

PresentFiles SetAsideBrokenArchives(const ViewFolder& folder, const FoundFiles& files) {
  PresentFiles present;
  for (const lake::FoundFile& file : files) {
    try {
      if (SetsAside(folder) && formats::IsNamedAsPacked(file.path)) folder.hashes->EntryFor(file);
      present.sound.push_back(file);
    } catch (const Error& error) {
      if (!IsFaultOfFile(error)) throw;
      present.broken.push_back(
          {.path = file.path, .bytes = folder.hashes->BytesOf(file), .fault = error.MessageWithoutValues()});
    }
  }
  return present;
}

FileChoice HoldBackBadFiles(const ViewFolder& folder, FileChoice choice) {
  if (!SetsAside(folder) || !folder.before || folder.HasNewOptions()) return choice;
  for (const state::BadFile& bad : folder.before->set_aside) {
    const auto file = std::ranges::find(choice.to_take, bad.path, &lake::FoundFile::path);
    if (file != choice.to_take.end() && folder.hashes->BytesOf(*file) == bad.bytes)
      choice = SetAside(folder, std::move(choice), bad);
  }
  return choice;
}

std::optional<FolderChange> SetAsideBadFiles(lake::Lake& lake, const Error& error, FolderChange change) {
  if (!SetsAside(change) || !IsFaultOfFile(error)) return std::nullopt;
  const size_t known = change.files.set_aside.size();
  FoundFiles sound = change.files.to_take;
  // A later file may resolve what was ambiguous in a suspect, so each is tried once more with all the others.
  for (const lake::FoundFile& suspect : TakeOutSuspects(lake, change, sound)) {
    sound.push_back(suspect);
    if (const std::optional<std::string> fault = FindFault(lake, change, sound)) {
      sound.pop_back();
      change.files = SetAside(change, change.files,
                              {.path = suspect.path, .bytes = change.hashes->BytesOf(suspect), .fault = *fault});
    }
  }
  change.repairs = true;
  // Without at least one readable file, a new view has no columns.
  const bool has_columns = change.before || !sound.empty() || !change.settings.declared.empty();
  if (change.files.set_aside.size() == known || !has_columns) return std::nullopt;
  return change;
}

std::vector<std::string> DescribeBadFiles(const FolderChange& change) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> sentences;
  for (const state::BadFile& file : change.files.set_aside | std::views::take(kMostNamed))
    sentences.push_back(fmt::format("{} is set aside until it changes: {}.", file.path, file.fault));
  if (change.files.set_aside.size() > kMostNamed)
    sentences.push_back(fmt::format("{} are set aside in all; SHOW FILES IN {} lists them.",
                                    Counted(std::ssize(change.files.set_aside), "file"), change.view_name().ToSql()));
  return sentences;
}

}  // namespace mlv::ingest
