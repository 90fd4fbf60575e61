#include "formats/input_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error_code.h"
#include "formats/files/data_file.h"

namespace mlv::formats {
namespace {

namespace fs = std::filesystem;

class FileLister {
 public:
  FileLister(std::optional<engine::FileFormat> format, std::vector<std::string>& notes)
      : format_(format), notes_(notes) {}

  void AddPath(const std::string& path) {
    const size_t before = files_.size();
    if (fs::is_directory(path)) {
      AddFolder(path);
    } else if (fs::exists(path)) {
      files_.push_back(path);
    } else if (IsGlob(path)) {
      AddGlob(path);
    } else {
      throw Error(ErrorCode::kPathNotFound, "there is no file or folder " + path);
    }
    if (files_.size() > before) return;
    throw Error({.code = ErrorCode::kPathNotFound,
                 .message = fmt::format("there is no data file {} {}", fs::exists(path) ? "in" : "that matches", path),
                 .hint = left_out_.empty() ? "" : "For files such as " + left_out_[0] + ", give --file-format."});
  }

  std::vector<std::string> Finish() {
    if (!left_out_.empty()) {
      notes_.push_back(fmt::format("Left out {}, not named as {} data.", NameSomeFiles(left_out_[0], left_out_.size()),
                                   format_ ? "this kind of" : "CSV, JSON or Parquet"));
    }
    if (!in_named_folders_.empty()) {
      notes_.push_back(fmt::format("The values in the names of the folders of {} are not loaded.",
                                   NameSomeFiles(in_named_folders_[0], in_named_folders_.size())));
    }
    std::set<fs::path> seen;
    std::vector<std::string> distinct;
    for (const std::string& file : files_) {
      if (!fs::is_regular_file(file)) {
        RefuseFile(file, "this is not a regular file", "Input is read twice, so save it to a file first.");
      }
      if (seen.insert(fs::canonical(file)).second) {
        distinct.push_back(file);
      } else {
        notes_.push_back(fmt::format("{} was named twice, and loaded once.", file));
      }
    }
    return distinct;
  }

 private:
  static std::set<fs::directory_entry> Entries(const fs::path& folder) {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
  }

  /// Whether a link leads to a folder that it was reached through, or to one above such a folder.
  static bool LeadsBack(const fs::directory_entry& entry) {
    if (!entry.is_symlink()) return false;
    const fs::path target = fs::canonical(entry.path());
    for (fs::path above = fs::absolute(entry.path()).parent_path(); above.has_relative_path();
         above = above.parent_path()) {
      const fs::path real = fs::canonical(above);
      if (std::mismatch(target.begin(), target.end(), real.begin(), real.end()).first == target.end()) return true;
    }
    return false;
  }

  static void RefuseDeltaTable(const fs::path& folder) {
    if (!fs::exists(folder / "_delta_log")) return;
    RefuseFile(folder.string(), "this is a Delta table, whose files may hold rows that were deleted",
               "Copy its folder to Tables/<schema>/ in the lake instead.");
  }

  void AddFolder(const fs::path& folder) {
    RefuseDeltaTable(folder);
    for (const fs::directory_entry& entry : Entries(folder)) {
      const std::string name = entry.path().filename().string();
      if (IsHiddenName(name)) continue;
      if (entry.is_directory()) {
        if (name.find('=') != std::string::npos) {
          RefuseFile(entry.path().string(), "the folder's name holds a column's value, which would be lost",
                     "To load the files without that column, name them with a glob such as 'folder/**/*.parquet'.");
        }
        if (!LeadsBack(entry)) AddFolder(entry.path());
      } else {
        (IsDataFile(name, format_) ? files_ : left_out_).push_back(entry.path().string());
      }
    }
  }

  void AddGlob(std::string_view path) {
    // A folder that exists stands for itself, even with brackets in its name.
    size_t start = 0;
    for (size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
      if (!fs::is_directory(path.substr(0, end + 1))) break;
      start = end + 1;
    }
    const std::string_view pattern = path.substr(start, path.find_last_not_of('/') + 1 - start);
    AddMatches(std::string(path.substr(0, start)), "", pattern);
  }

  void AddMatches(const std::string& root, const std::string& below, std::string_view pattern) {
    const fs::path folder = root.empty() && below.empty() ? "." : root + below;
    const bool goes_deeper = pattern.find("**") != std::string_view::npos ||
                             std::ranges::count(below, '/') < std::ranges::count(pattern, '/');
    for (const fs::directory_entry& entry : Entries(folder)) {
      const std::string path = below + entry.path().filename().string();
      if (IsHiddenName(path)) continue;
      if (entry.is_directory() && goes_deeper) {
        if (!LeadsBack(entry)) AddMatches(root, path + "/", pattern);
      } else if (MatchesGlob(pattern, path)) {
        RefuseDeltaTable(folder);
        if (below.find('=') != std::string::npos) in_named_folders_.push_back(root + path);
        AddMatch(root + path, !pattern.ends_with('*'));
      }
    }
  }

  /// A pattern that spells out the end of the name asks for that kind of file.
  void AddMatch(const std::string& path, bool is_asked_for) {
    if (fs::is_directory(path)) {
      AddFolder(path);
      return;
    }
    const bool is_data =
        is_asked_for || IsDataFile(path, format_) || (!format_ && MayHoldFormat(path, engine::FileFormat::kCsv));
    (is_data ? files_ : left_out_).push_back(path);
  }

  std::optional<engine::FileFormat> format_;
  std::vector<std::string>& notes_;
  std::vector<std::string> files_;
  std::vector<std::string> left_out_;
  /// The matches below folders such as year=2024.
  std::vector<std::string> in_named_folders_;
};

}  // namespace

std::vector<std::string> ListInputFiles(const std::vector<std::string>& paths, std::optional<engine::FileFormat> format,
                                        std::vector<std::string>& notes) {
  if (paths.empty()) throw Error(ErrorCode::kUsage, "name at least one file to load");
  try {
    FileLister lister(format, notes);
    for (const std::string& path : paths) lister.AddPath(path);
    return lister.Finish();
  } catch (const fs::filesystem_error& fault) {
    throw Error(ErrorCode::kStorage, fmt::format("cannot read {}: {}", fault.path1().string(), fault.code().message()));
  }
}

}  // namespace mlv::formats
