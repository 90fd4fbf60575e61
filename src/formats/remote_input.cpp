#include "formats/remote_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/error_code.h"
#include "base/parallel.h"
#include "formats/input_files.h"
#include "storage/remote/url.h"

namespace mlv::formats {
namespace {

constexpr int kAnyDepth = 64;

/// Makes empty local files and folders with the names of the remote ones, so that the rules for local paths can choose.
void MirrorNames(const storage::Place& remote, const std::filesystem::path& local, bool is_folder, int depth) {
  std::filesystem::create_directories(is_folder ? local : local.parent_path());
  if (!is_folder) {
    if (!std::ofstream(local)) throw Error(ErrorCode::kStorage, "cannot make a local copy of " + remote.path());
    return;
  }
  for (const storage::Entry& entry : depth > 0 ? remote.List() : std::vector<storage::Entry>())
    MirrorNames(remote.Child(entry.name), local / entry.name, entry.is_folder,
                IsHiddenName(entry.name) ? 0 : depth - 1);
}

}  // namespace

std::string LoadInput::Mirror(const std::string& url) {
  const storage::Place named = storage::Place::Parse(url);
  const storage::Place bucket = named.InSameStore(std::string(named.store().root()));
  if (std::ranges::count(buckets_, bucket) == 0) buckets_.push_back(bucket);
  if (!folder_) folder_.emplace();
  const auto local_path = [&](const storage::Place& place) {
    return fmt::format("{}/{}/{}", folder_->place().path(), std::ranges::find(buckets_, bucket) - buckets_.begin(),
                       place.path().substr(std::min(place.path().size(), bucket.path().size() + 1)));
  };
  storage::Place base = named;
  std::optional<storage::FileStatus> status = base.Stat();
  while (!status && IsGlob(base.path())) status = (base = base.Parent()).Stat();
  try {
    if (status) MirrorNames(base, local_path(base), status->is_folder, kAnyDepth);
  } catch (const std::filesystem::filesystem_error& fault) {
    throw Error(ErrorCode::kStorage,
                fmt::format("cannot make a local copy of {}: {}", named.path(), fault.code().message()));
  }
  return local_path(named);
}

std::string LoadInput::WithUrls(std::string text) const {
  for (size_t index = 0; index < buckets_.size(); ++index) {
    const std::string mirror = fmt::format("{}/{}/", folder_.value().place().path(), index);
    for (size_t at = text.find(mirror); at != std::string::npos; at = text.find(mirror, at + 1))
      text.replace(at, mirror.size(), buckets_[index].path() + '/');
  }
  return text;
}

std::vector<InputPath> LoadInput::List(const std::vector<std::string>& paths, std::optional<engine::FileFormat> format,
                                       std::vector<std::string>& notes) {
  std::vector<std::string> local = paths;
  for (std::string& path : local) {
    if (storage::IsUrl(path)) path = Mirror(path);
  }
  std::vector<InputPath> files;
  try {
    for (const std::string& path : ListInputFiles(local, format, notes)) files.push_back({path, WithUrls(path)});
  } catch (const Error& error) {
    throw Error({.code = error.code(), .message = WithUrls(error.message()), .hint = WithUrls(error.details().hint)});
  }
  for (std::string& note : notes) note = WithUrls(note);
  ForEachInParallel(files.size(), buckets_.empty() ? 1 : storage::kRequestsAtOnce, [&](size_t index) {
    const InputPath& file = files[index];
    for (const storage::Place& bucket : buckets_) {
      if (file.label.starts_with(bucket.path() + '/') && !bucket.store().Fetch(file.label, file.path))
        throw Error(ErrorCode::kPathNotFound, "there is no file " + file.label);
    }
  });
  return files;
}

}  // namespace mlv::formats
