#include "lake/files/local_copies.h"

#include "base/error_code.h"
#include "base/parallel.h"
#include "base/uuid.h"
#include "storage/store.h"

namespace mlv::lake {

std::vector<std::string> LocalCopies::PathsOf(std::span<const FoundFile> files) {
  std::vector<std::string> paths;
  std::vector<size_t> missing;
  for (const FoundFile& file : files) {
    if (file.place.IsLocal() || fetched_.contains(file.path)) {
      paths.push_back(file.place.IsLocal() ? file.place.path() : fetched_.at(file.path));
      continue;
    }
    if (!downloads_) downloads_.emplace();
    missing.push_back(paths.size());
    paths.push_back(downloads_->place().Child(NewUuid()).path());
  }
  ForEachInParallel(missing.size(), storage::kRequestsAtOnce, [&](size_t index) {
    const storage::Place& file = files[missing[index]].place;
    if (!file.store().Fetch(file.path(), paths[missing[index]]))
      throw Error(ErrorCode::kPathNotFound, "there is no file " + file.path());
  });
  for (const size_t index : missing) fetched_[files[index].path] = paths[index];
  return paths;
}

}  // namespace mlv::lake
