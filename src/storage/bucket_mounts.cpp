#include "storage/bucket_mounts.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <string_view>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv::storage {
namespace {

/// Maps the device ("major:minor") of each bucket mount to its driver. Drivers are recognized by name, since they
/// accept the calls that they do not honour, and since other FUSE drivers, such as those of containers, are sound.
std::map<std::string, std::string> FindBucketMounts() {
  constexpr std::array<std::string_view, 8> kDrivers{"blobfuse", "blobfuse2", "gcsfuse",       "geesefs",
                                                     "goofys",   "rclone",    "mountpoint-s3", "s3fs"};
  std::map<std::string, std::string> mounts;
  std::ifstream table("/proc/self/mountinfo");
  for (std::string line; std::getline(table, line);) {
    // The device is the third field. The type and the source are the first two after a dash.
    const std::vector<std::string_view> fields = Split(line, ' ');
    const auto dash = std::ranges::find(fields, "-");
    if (fields.end() - dash < 3) continue;
    for (std::string_view name : {dash[1], dash[2]}) {
      name.remove_prefix(name.find('.') + 1);  // A type may be "fuse.s3fs".
      if (std::ranges::count(kDrivers, name) > 0) mounts.emplace(fields[2], name);
    }
  }
  return mounts;
}

}  // namespace

void RefuseBucketMount(const std::string& path) {
  static const std::map<std::string, std::string> kMounts = FindBucketMounts();
  if (kMounts.empty()) return;
  struct stat status{};
  std::filesystem::path nearest = std::filesystem::absolute(path);
  while (::stat(nearest.c_str(), &status) != 0 && nearest.has_relative_path()) nearest = nearest.parent_path();
  const auto mount = kMounts.find(fmt::format("{}:{}", major(status.st_dev), minor(status.st_dev)));
  if (mount == kMounts.end()) return;
  throw Error({.code = ErrorCode::kStorage,
               .message = fmt::format("cannot write {}: on a mount of {}, one commit could replace another", path,
                                      mount->second),
               .hint = "Name the lake by its URL, such as s3://BUCKET/PATH or "
                       "abfss://WORKSPACE@onelake.dfs.fabric.microsoft.com/ITEM.Lakehouse."});
}

}  // namespace mlv::storage
