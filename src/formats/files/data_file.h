#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "formats/files/cause.h"
#include "formats/files/file_mapping.h"

namespace mlv::formats {

/// A file of the input, or what was unpacked or decoded from one.
struct DataFile {
  std::string path;
  /// The name that messages show.
  std::string name;
  /// The value of the path column.
  std::string label;
  /// A hash of the file's status when it was first seen. The file is read several times, and must not change meanwhile.
  std::optional<uint64_t> stamp;
};

/// Describes the file at `path`, with its present status as the stamp.
DataFile MakeDataFile(std::string path, std::string name, std::string label);

/// A file's content. A large one is mapped into memory, so its bytes change if another program writes to it: call
/// RequireUnchanged before passing on what was read.
class FileBytes {
 public:
  /// Throws kInvalidFile if the file has changed.
  explicit FileBytes(const DataFile& file);
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;

  std::string_view view() const { return view_; }
  /// Throws kInvalidFile unless the file is as it was when it was first seen.
  void RequireUnchanged() const;

  /// Lets the system take back the memory of the bytes before `offset`. They can still be read.
  void Release(size_t offset) const;
  /// Passes all bytes to `consume`, a few megabytes at a time. No block ends within a UTF-8 character.
  void ForEachBlock(const std::function<void(std::string_view)>& consume) const;

  /// Returns the number of the line that holds a byte, counted from 1. A line ends in LF, CRLF or CR.
  int64_t LineAt(size_t offset) const;
  /// Returns a text such as "a.csv, line 7" for an error. Throws if the file has changed, which is then the true cause.
  std::string NameLineAt(size_t offset) const;
  /// Throws kInvalidFile for the line that holds a byte.
  [[noreturn]] void RefuseAt(size_t offset, const Cause& cause, std::string hint = {}) const;

 private:
  void Read(int descriptor);

  std::string path_;
  std::string name_;
  uint64_t stamp_;
  std::string copy_;
  std::optional<FileMapping> mapping_;
  std::string_view view_;
};

/// Throws kInvalidFile.
[[noreturn]] void RefuseFile(std::string_view name, const Cause& cause, std::string hint = {});

/// Returns "a.csv", or "a.csv and 2 other files".
std::string NameSomeFiles(std::string_view first, size_t count);

}  // namespace mlv::formats
