#include "lake/files/location.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/paths.h"
#include "formats/input_files.h"
#include "lake/lake.h"
#include "storage/remote/url.h"

namespace mlv::lake {
namespace {

constexpr std::string_view kFilesFolder = "Files";

[[noreturn]] void RefuseLocation(std::string_view path, std::string_view fault) {
  throw Error(
      {.code = ErrorCode::kInvalidProperty,
       .message = fmt::format("the path {} {}", QuoteString(path), fault),
       .hint =
           "Give a path under this lake's Files/, such as 'Files/orders/', an absolute one, or the URL of a cloud."});
}

// A URL may name its lakehouse by a GUID. That does not tell which lakehouse is meant, so it is taken for this one.
bool IsItemId(std::string_view item) {
  return item.size() == 36 && item.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos;
}

/// Returns "Files/..." for a URL that means this lake's files, and otherwise the normalised URL. Fabric's SQL names its
/// own lakehouse by a URL, which must still work on a copy of the lakehouse.
std::string LocationOfUrl(const Lake& lake, std::string_view text) {
  const storage::Url url = storage::ParseUrl(text);
  std::string full = url.root + '/' + url.key;
  const std::string own_files = fmt::format("{}/{}/", lake.root().path(), kFilesFolder);
  if ((full + '/').starts_with(own_files)) return full.substr(lake.root().path().size() + 1);
  if (!url.bucket.host.ends_with(".fabric.microsoft.com")) return full;
  const std::string decoded = storage::DecodePercents(url.key);
  const std::vector<std::string_view> parts = Split(decoded, '/');
  if (parts.size() < 2 || parts[1] != kFilesFolder) RefuseLocation(text, "is not under Files/");
  std::string name(parts[0]);
  if (ToLower(name).ends_with(".lakehouse")) name.erase(name.rfind('.'));
  // Where this lake is on OneLake itself, the URL means what it says.
  const bool is_copy = lake.root().path().find(".fabric.microsoft.com/") == std::string::npos;
  return is_copy && (IsItemId(name) || lake.IsCalled(name)) ? decoded.substr(parts[0].size() + 1) : full;
}

storage::Place PlaceOfLocation(const Lake& lake, std::string_view location) {
  if (IsOutsideLake(location)) return storage::Place::Parse(location);
  if (location.ends_with('/')) location.remove_suffix(1);
  const storage::Place own = lake.root().Child(location);
  return lake.base() && !own.Exists() ? lake.base()->Child(location) : own;
}

class FolderWalk {
 public:
  /// `pattern` is matched against paths below the folder. An empty one matches all.
  FolderWalk(std::string folder, std::string pattern, engine::FileFormat format)
      : folder_(std::move(folder)), pattern_(std::move(pattern)), format_(format) {}

  FolderListing List(const storage::Place& place) && {
    Walk(place, "", false);
    // A file's own path wins over paths that lead to it through a link.
    for (FoundFile& file : candidates_) Confirm(std::move(file), false);
    for (FoundFile& file : linked_) Confirm(std::move(file), true);
    std::ranges::sort(listing_.files, {}, &FoundFile::path);
    std::ranges::sort(listing_.passed_over);
    return std::move(listing_);
  }

 private:
  // This runs after the walk. Otherwise a file that is moved meanwhile could be found in both places, and ingested
  // twice.
  void Confirm(FoundFile file, bool is_linked) {
    const std::optional<storage::FileStatus> status = file.place.IsLocal() ? file.place.Stat() : file.status;
    if (!status || !links_.IsFirstPath(file.place, is_linked)) return;
    file.status = *status;
    listing_.files.push_back(std::move(file));
  }

  void Walk(const storage::Place& place, const std::string& prefix, bool is_linked) {
    constexpr int kDeepest = 32;
    if (std::ranges::count(prefix, '/') > kDeepest) {
      throw ErrorWithoutValues(ErrorCode::kInvalidFile,
                               fmt::format("a link in {} leads back to a folder above it", folder_));
    }
    for (const storage::Entry& entry : place.List()) {
      if (formats::IsHiddenName(entry.name)) continue;
      if (entry.is_link && !entry.is_folder) RequireTarget(place.Child(entry.name), prefix + entry.name);
      if (entry.is_folder) {
        Walk(place.Child(entry.name), prefix + entry.name + "/", is_linked || entry.is_link);
      } else if (Matches(prefix + entry.name)) {
        AddFile(place.Child(entry.name), folder_ + prefix + entry.name, entry.status.value_or(storage::FileStatus()),
                is_linked || entry.is_link);
      }
    }
  }

  // A dangling link may stand for a disk that is not mounted, whose files must not count as deleted.
  void RequireTarget(const storage::Place& link, const std::string& relative) const {
    if (link.Exists() || !formats::MayHoldFormat(link.name(), format_) || !MayLeadToMatch(relative)) return;
    throw Error({.code = ErrorCode::kPathNotFound,
                 .message = ToValidUtf8(fmt::format("{}{} is a link to nothing", folder_, relative)),
                 .hint = "Bring back what it leads to, or delete the link."});
  }

  bool MayLeadToMatch(const std::string& relative) const {
    for (size_t end = pattern_.find('/'); end != std::string::npos; end = pattern_.find('/', end + 1)) {
      if (formats::MatchesGlob(pattern_.substr(0, end), relative)) return true;
    }
    return Matches(relative);
  }

  // A pattern that matches a folder stands for the files below it.
  bool Matches(const std::string& relative) const {
    return pattern_.empty() || formats::MatchesGlob(pattern_, relative) ||
           formats::MatchesGlob(pattern_ + "/**", relative);
  }

  void AddFile(const storage::Place& place, const std::string& path, const storage::FileStatus& status,
               bool is_linked) {
    if (!formats::MayHoldFormat(place.name(), format_)) {
      listing_.passed_over.push_back(ToValidUtf8(path));
    } else if (ToValidUtf8(path) != path) {
      throw ErrorWithoutValues(ErrorCode::kInvalidFile,
                               fmt::format("the name of {} is not UTF-8; rename it", ToValidUtf8(path)));
    } else {
      (is_linked ? linked_ : candidates_).push_back({.path = path, .label = path, .place = place, .status = status});
    }
  }

  std::string folder_;
  std::string pattern_;
  engine::FileFormat format_;
  std::vector<FoundFile> candidates_;
  /// The candidates that are reached through a symbolic link.
  std::vector<FoundFile> linked_;
  LinkFilter links_;
  FolderListing listing_;
};

}  // namespace

bool IsOutsideLake(std::string_view location) { return location.starts_with('/') || storage::IsUrl(location); }

std::string NormalizeLocation(const Lake& lake, std::string_view path) {
  std::string text(path);
  if (ToLower(text).starts_with("file://")) text = storage::DecodePercents(path.substr(path.find("://") + 3));
  if (storage::IsUrl(text)) text = LocationOfUrl(lake, path);
  // A remote folder is known only by its trailing slash, so that declaring a view sends no request before access is
  // checked.
  if (storage::IsUrl(text)) return path.ends_with('/') && !text.ends_with('/') ? text + '/' : text;
  // This is where Fabric's notebooks see the files of their lakehouse.
  if (constexpr std::string_view kMount = "/lakehouse/default/"; text.starts_with(kMount)) text.erase(0, kMount.size());
  // Databricks keeps files in volumes and in DBFS, for which folders under Files/ stand in.
  if (constexpr std::string_view kDbfs = "dbfs:/"; text.starts_with(kDbfs)) text.erase(0, kDbfs.size());
  if (text.starts_with("/Volumes/") && !storage::Place::Parse("/Volumes").Exists()) text.erase(0, 1);
  std::vector<std::string_view> parts = Split(text, '/');
  std::erase_if(parts, [](std::string_view part) { return part.empty() || part == "."; });
  if (std::ranges::count(parts, "..") > 0) RefuseLocation(path, "has '..' in it");
  const bool is_absolute = text.starts_with('/');
  // That folder holds the URLs of webhooks, and the rejected rows of failed refreshes.
  if (!is_absolute && std::ranges::count(parts, "_mlv") > 0) RefuseLocation(path, "is LakeViews's own folder");
  if (!is_absolute && (parts.empty() || parts[0] != kFilesFolder)) parts.insert(parts.begin(), kFilesFolder);
  const std::string location = fmt::format("{}{}", is_absolute ? "/" : "", fmt::join(parts, "/"));
  const std::optional<storage::FileStatus> status = PlaceOfLocation(lake, location).Stat();
  return status && status->is_folder && !location.ends_with('/') ? location + "/" : location;
}

void RequireUnchanged(const FoundFile& file) {
  if (file.place.Stat() == file.status) return;
  throw ErrorWithoutValues(
      ErrorCode::kInvalidFile, file.label + " changed while it was being read",
      "Try again once it is complete. A file is passed over while its name starts with _ or a dot.");
}

bool LinkFilter::IsFirstPath(const storage::Place& file, bool is_linked) {
  struct stat status{};
  if (!file.IsLocal() || stat(file.path().c_str(), &status) != 0) return true;
  // Some mounts give every file the same inode number, so it counts only where there is known to be a link.
  return inodes_.emplace(status.st_dev, status.st_ino).second || (!is_linked && status.st_nlink <= 1);
}

FolderListing ListLocation(const Lake& lake, const std::string& location, engine::FileFormat format) {
  std::string base = location;
  // A path that exists is taken literally, even with a bracket in it.
  while (formats::IsGlob(base) && !PlaceOfLocation(lake, base).Exists())
    base.erase(base.rfind('/', base.size() - 2) + 1);
  const storage::Place place = PlaceOfLocation(lake, base);
  const std::optional<storage::FileStatus> status = place.Stat();
  if (!status) {
    throw Error({.code = ErrorCode::kPathNotFound,
                 .message = fmt::format("there is no folder or file {}", base),
                 .hint = IsOutsideLake(base) ? "" : fmt::format("It would be at {}.", place.path())});
  }
  if (!status->is_folder)
    return {.files = {{.path = base, .label = base, .place = place, .status = *status}}, .is_single_file = true};
  return FolderWalk(base.ends_with('/') ? base : base + "/", location.substr(base.size()), format).List(place);
}

}  // namespace mlv::lake
