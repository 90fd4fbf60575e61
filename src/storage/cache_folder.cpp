#include "storage/cache_folder.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/environment.h"

namespace mlv::storage {

std::filesystem::path CacheFolder(std::string_view kind) {
  for (const auto& [variable, below] :
       {std::pair("MLV_CACHE_DIR", ""), {"XDG_CACHE_HOME", "mlv"}, {"HOME", ".cache/mlv"}}) {
    if (const std::optional<std::string> value = FromEnvironment(variable))
      return std::filesystem::path(*value) / below / kind;
  }
  return {};
}

std::string CacheName(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool PreparePrivateFolder(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (folder.empty()) return false;
  std::filesystem::create_directories(folder.parent_path(), ignored);
  ::mkdir(folder.c_str(), S_IRWXU);
  return ::access(folder.c_str(), W_OK | X_OK) == 0;
}

}  // namespace mlv::storage
