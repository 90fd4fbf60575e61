#include "storage/remote/local_cache.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "base/uuid.h"
#include "storage/cache_folder.h"
#include "storage/local_store.h"
#include "storage/temporary_folder.h"

namespace mlv::storage {
namespace {

namespace fs = std::filesystem;

/// Once a day, deletes the entries that were written longest ago, down to a limit of age and of size.
void TrimCache(const fs::path& folder) {
  constexpr uintmax_t kMostBytes = uintmax_t{1} << 30U;
  const auto now = fs::file_time_type::clock::now();
  std::error_code failure;
  const fs::path stamp = folder / "trimmed";
  if (const auto last = fs::last_write_time(stamp, failure); !failure && now - last < std::chrono::days(1)) return;
  std::ofstream(stamp) << '\n';
  std::vector<std::tuple<fs::file_time_type, uintmax_t, fs::path>> entries;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end; entry.increment(failure)) {
    std::error_code gone;
    const uintmax_t size = entry->file_size(gone);
    if (!gone) entries.emplace_back(entry->last_write_time(gone), size, entry->path());
  }
  std::ranges::sort(entries, std::greater());
  uintmax_t total = 0;
  for (const auto& [time, size, path] : entries) {
    total += size;
    if (total > kMostBytes || now - time > std::chrono::days(30)) fs::remove(path, failure);
  }
}

fs::path PathOfEntry(std::string_view name) {
  static const fs::path folder = [] {
    fs::path chosen = CacheFolder("logs-1");
    if (PreparePrivateFolder(chosen)) {
      TrimCache(chosen);
      return fs::absolute(chosen);
    }
    static const TemporaryFolder kForThisProcess;
    return fs::path(kForThisProcess.place().path()) / "logs";
  }();
  PreparePrivateFolder(folder);
  return folder / CacheName(name);
}

}  // namespace

std::optional<std::string> ReadCached(std::string_view name) try {
  return LocalDisk()->Read(PathOfEntry(name));
} catch (const Error&) {
  return std::nullopt;
}

// The store writes atomically, so a power cut cannot leave half of a commit that passes for a whole one.
void WriteCached(std::string_view name, std::string_view bytes) {
  try {
    LocalDisk()->Replace(PathOfEntry(name), bytes);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is fetched again next time
  }
}

std::string CachedFile(std::string_view name, const std::function<void(const std::string&)>& fetch) {
  const std::string path = PathOfEntry(name);
  if (LocalDisk()->Stat(path)) return path;
  const Move draft{.from = fmt::format("{}.{}", path, NewUuid()), .to = path};
  try {
    fetch(draft.from);
    LocalDisk()->Publish({&draft, 1});
  } catch (const Error&) {
    LocalDisk()->Delete(draft.from);
    throw;
  }
  return path;
}

void ClearCached() { LocalDisk()->DeleteFolder(PathOfEntry("").parent_path()); }

}  // namespace mlv::storage
