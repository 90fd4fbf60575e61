#include "storage/remote/listing_cache.h"

#include "base/clock.h"

namespace mlv::storage {
namespace {

// Long enough to read the tables of a large lake after listing them.
constexpr int64_t kFolderLifetimeMillis = 30'000;

template <typename Map>
void EraseBelow(Map& known, const std::string& folder) {
  const NameRange below = NamesStartingWith(folder + '/');
  known.erase(known.lower_bound(below.first), known.lower_bound(below.end));
}

}  // namespace

void ListingCache::NoteFiles(const std::string& folder, const std::vector<Entry>& entries) {
  const std::scoped_lock lock(mutex_);
  EraseBelow(files_, folder);
  for (const Entry& entry : entries) {
    if (entry.status) files_[folder + '/' + entry.name] = *entry.status;
  }
}

std::optional<FileStatus> ListingCache::FindFile(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = files_.find(path);
  return found == files_.end() ? std::nullopt : std::optional(found->second);
}

void ListingCache::NoteFolders(const std::string& parent, const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) {
    if (entry.is_folder) NoteFolder(parent + '/' + entry.name);
  }
}

void ListingCache::NoteFolder(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  folders_[path] = NowMillis();
}

bool ListingCache::HasFolder(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = folders_.find(path);
  return found != folders_.end() && NowMillis() - found->second < kFolderLifetimeMillis;
}

void ListingCache::Forget(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  files_.erase(path);
  folders_.erase(path);
  EraseBelow(files_, path);
  EraseBelow(folders_, path);
}

}  // namespace mlv::storage
