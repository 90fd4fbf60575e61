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

bool SetsAside(const FolderChange& change) { return change.settings.modes.bad_files == BadFiles::kSetAside; }

bool IsFaultOfFile(const Error& error) {
  return error.code() == ErrorCode::kInvalidFile || error.code() == ErrorCode::kSchemaMismatch ||
         error.code() == ErrorCode::kLimitExceeded;
}

/// Leaves a file unread, and keeps the rows that were to give way to it.
void LeaveUnread(FolderChange& change, const std::string& path) {
  std::erase_if(change.to_take, [&](const lake::FoundFile& file) { return file.path == path; });
  while (const auto entry = change.superseded.extract(path)) {
    const std::string& label = entry.mapped();
    if (std::erase(change.to_remove, label) == 0) continue;
    change.kept.push_back(*std::ranges::find(change.before.value().files, label, &state::IngestedFile::path));
    // Rows are identified by their path, so no other file can be ingested under that of the rows which stay.
    const auto heir = std::ranges::find(change.to_take, label, &lake::FoundFile::label);
    if (heir == change.to_take.end()) continue;
    change.warnings.push_back(fmt::format("{} is not taken until {} can be read.", heir->path, path));
    LeaveUnread(change, std::string(heir->path));
  }
}

void SetAside(FolderChange& change, const lake::FoundFile& file, const std::string& fault) {
  change.set_aside.push_back({.path = file.path, .bytes = change.hashes->BytesOf(file), .fault = fault});
  std::ranges::sort(change.set_aside, {}, &state::BadFile::path);
  LeaveUnread(change, file.path);
  std::ranges::sort(change.kept, {}, &state::IngestedFile::path);
}

/// Returns the reason why these files cannot be read together, or nothing if they can.
std::optional<std::string> FindFault(lake::Lake& lake, FolderChange change, FoundFiles files) try {
  change.to_take = std::move(files);
  if (!change.to_take.empty()) InspectNewRows(lake, change);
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

FoundFiles SetAsideBrokenArchives(FolderChange& change, FoundFiles files) {
  std::erase_if(files, [&](const lake::FoundFile& file) {
    try {
      if (SetsAside(change) && formats::IsNamedAsPacked(file.path)) change.hashes->EntryFor(file);
      return false;
    } catch (const Error& error) {
      if (!IsFaultOfFile(error)) throw;
      SetAside(change, file, error.MessageWithoutValues());
      return true;
    }
  });
  return files;
}

void HoldBackBadFiles(FolderChange& change) {
  if (!SetsAside(change) || !change.before || change.has_new_options) return;
  for (const state::BadFile& bad : change.before->set_aside) {
    const auto file = std::ranges::find(change.to_take, bad.path, &lake::FoundFile::path);
    if (file != change.to_take.end() && change.hashes->BytesOf(*file) == bad.bytes)
      SetAside(change, lake::FoundFile(*file), bad.fault);
  }
  if (change.empty() && !change.set_aside.empty())
    change.description = fmt::format("has {} set aside", Counted(std::ssize(change.set_aside), "file"));
}

bool SetAsideBadFiles(lake::Lake& lake, const Error& error, FolderChange& change) {
  if (!SetsAside(change) || !IsFaultOfFile(error)) return false;
  const size_t known = change.set_aside.size();
  FoundFiles sound = change.to_take;
  // A later file may resolve what was ambiguous in a suspect, so each is tried once more with all the others.
  for (const lake::FoundFile& suspect : TakeOutSuspects(lake, change, sound)) {
    sound.push_back(suspect);
    if (const std::optional<std::string> fault = FindFault(lake, change, sound)) {
      sound.pop_back();
      SetAside(change, suspect, *fault);
    }
  }
  change.repairs = true;
  // Without at least one readable file, a new view has no columns.
  return change.set_aside.size() > known && (change.before || !sound.empty() || !change.settings.declared.empty());
}

std::vector<std::string> DescribeBadFiles(const FolderChange& change) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> sentences;
  for (const state::BadFile& file : change.set_aside | std::views::take(kMostNamed))
    sentences.push_back(fmt::format("{} is set aside until it changes: {}.", file.path, file.fault));
  if (change.set_aside.size() > kMostNamed)
    sentences.push_back(fmt::format("{} are set aside in all; SHOW FILES IN {} lists them.",
                                    Counted(std::ssize(change.set_aside), "file"), change.view_name().ToSql()));
  return sentences;
}

}  // namespace mlv::ingest
