#include "ingest/folder/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "lake/hashes.h"

namespace mlv::ingest {
namespace {

// Its last row may have been cut short when it was taken, so its rows are replaced and not just added to.
bool HasOnlyGrown(const FoundFile& file, const lake::ListedFile& taken) {
  return file.status.size > taken.size && lake::HashContent(file.place, taken.size) == taken.hash;
}

}  // namespace

void FolderComparison::Compare(const std::vector<FoundFile>& files) {
  Files others;
  for (const FoundFile& file : files) {
    if (!Continue(file)) others.push_back(&file);
  }
  if (mode_ == FolderMode::kAppendOnly) {
    AppendOthers(others);
    return;
  }
  for (const FoundFile* file : others) Add(*file);
  for (const auto& [path, file] : missing_) change_.to_remove.push_back(path);
  deleted_ = std::ssize(missing_);
}

std::string FolderComparison::Describe() const {
  std::vector<std::string> parts;
  const auto add = [&](int64_t count, std::string_view noun) {
    if (count > 0) parts.push_back(Counted(count, noun));
  };
  add(added_, "new file");
  add(replaced_, "changed file");
  add(deleted_, "deleted file");
  if (moved_ > 0) parts.push_back(Counted(moved_, "file") + " taken before under another name");
  return parts.empty() ? "unchanged" : fmt::format("has {}", fmt::join(parts, ", "));
}

bool FolderComparison::Continue(const FoundFile& file) {
  const auto found = missing_.find(file.path);
  if (found == missing_.end()) return false;
  const lake::ListedFile& taken = found->second;
  if (file.status.size == taken.size && change_.hashes->Of(file) == taken.hash) {
    change_.kept.push_back(taken);
  } else if (mode_ != FolderMode::kAppendOnly || HasOnlyGrown(file, taken)) {
    Replace(file);
  } else {
    return false;
  }
  missing_.erase(found);
  return true;
}

void FolderComparison::Replace(const FoundFile& file) {
  change_.to_remove.push_back(file.path);
  change_.to_take.push_back(file);
  ++replaced_;
}

void FolderComparison::Add(const FoundFile& file) {
  change_.to_take.push_back(file);
  ++added_;
}

// Moving a file to a subfolder for finished ones must not add its rows again, nor keep the next from using its name.
void FolderComparison::AppendOthers(const Files& others) {
  FindMoves(others);
  if (!MayReplace()) ForgetBlockedMoves();
  std::set<std::string> present;
  for (const FoundFile* file : others) present.insert(file->path);
  std::set<const FoundFile*> arrivals;
  for (const auto& [origin, file] : moves_) {
    arrivals.insert(file);
    FollowMove(origin, *file, present.contains(origin));
  }
  for (const FoundFile* file : others) {
    if (!arrivals.contains(file)) AppendUnmoved(*file);
  }
  const std::set<std::string> removed(change_.to_remove.begin(), change_.to_remove.end());
  for (const auto& [path, file] : missing_) {
    if (!removed.contains(path)) change_.kept.push_back(file);
    if (!present.contains(path) && !moves_.contains(path)) gone_.push_back(path);
  }
}

// Rows are known by their path, so they must follow their file once either of its paths is also another file's.
void FolderComparison::FollowMove(const std::string& origin, const FoundFile& file, bool is_origin_reused) {
  ++moved_;
  if (is_origin_reused || missing_.contains(file.path)) {
    change_.to_remove.push_back(origin);
    if (IsOccupied(file.path)) change_.to_remove.push_back(file.path);
    change_.to_take.push_back(file);
  } else if (change_.hashes->IsNew(file)) {
    newly_moved_.push_back(file.path);
  }
}

void FolderComparison::AppendUnmoved(const FoundFile& file) {
  if (!IsOccupied(file.path)) {
    Add(file);
  } else if (MayReplace()) {
    Replace(file);
  } else {
    rewritten_.push_back(file.path);
  }
}

// One file moves to one place, so a second with the same content is new.
void FolderComparison::FindMoves(const Files& others) {
  std::map<int64_t, std::multimap<std::string, std::string>> paths_by_size_and_hash;
  for (const auto& [path, file] : missing_) paths_by_size_and_hash[file.size].emplace(file.hash, path);
  for (const FoundFile* file : others) {
    const auto paths = paths_by_size_and_hash.find(file->status.size);
    if (paths == paths_by_size_and_hash.end()) continue;
    if (auto origin = paths->second.extract(change_.hashes->Of(*file))) moves_.emplace(origin.mapped(), file);
  }
}

// A file that was moved over another has rewritten that one. Its own rows then stay, which may block a further move.
void FolderComparison::ForgetBlockedMoves() {
  while (std::erase_if(moves_, [&](const auto& move) { return IsOccupied(move.second->path); }) > 0) {
  }
}

bool FolderComparison::IsOccupied(const std::string& path) const {
  return missing_.contains(path) && !moves_.contains(path);
}

}  // namespace mlv::ingest
