#include "base/work_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <system_error>

#include "base/environment.h"
#include "base/error_code.h"
#include "base/uuid.h"

namespace mlv {
namespace {

constexpr std::string_view kWorkFolderPrefix = "mlv-work-";
constexpr size_t kUuidLength = 36;

/// Gives a descriptor that holds the folder's lock, or -1 if the folder is locked, gone, a link or another user's.
int TryLockOwnFolder(const std::filesystem::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) return -1;
  struct stat status{};
  if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0 && ::stat(folder.c_str(), &status) == 0 &&
      status.st_uid == ::geteuid()) {
    return descriptor;
  }
  ::close(descriptor);
  return -1;
}

void DeleteLockedFolder(const std::filesystem::path& folder, int lock) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  ::close(lock);
}

void DeleteAbandonedWorkFolders(const std::filesystem::path& parent) {
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(parent, failure), end; entry != end; entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(kWorkFolderPrefix) || name.size() != kWorkFolderPrefix.size() + kUuidLength) continue;
    if (const int lock = TryLockOwnFolder(entry->path()); lock >= 0) DeleteLockedFolder(entry->path(), lock);
  }
}

}  // namespace

WorkFolder::WorkFolder() : WorkFolder(FromEnvironment("TMPDIR").value_or("/tmp")) {}

WorkFolder::WorkFolder(const std::filesystem::path& parent) {
  DeleteAbandonedWorkFolders(parent);
  // Until it is locked, another process may take the new folder for an abandoned one.
  constexpr int kAttempts = 5;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    path_ = std::filesystem::absolute(parent / fmt::format("{}{}", kWorkFolderPrefix, NewUuid()));
    if (::mkdir(path_.c_str(), S_IRWXU) != 0) break;
    lock_ = TryLockOwnFolder(path_);
    if (lock_ >= 0) return;
    ::rmdir(path_.c_str());
  }
  throw Error({.code = ErrorCode::kStorage,
               .message = fmt::format("cannot make a temporary folder in {}: {}", parent.string(),
                                      std::generic_category().message(errno)),
               .hint = "Set TMPDIR to a folder on a local disk that you can write to."});
}

WorkFolder::~WorkFolder() { DeleteLockedFolder(path_, lock_); }

}  // namespace mlv
