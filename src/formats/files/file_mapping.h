#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>

namespace mlv::formats {

/// A file that is mapped into memory for reading.
///
/// If another program cuts a mapped file short, or its disk fails, reading the lost part raises SIGBUS, which would end
/// the process. Here the mapping reads as zeros from then on instead, and is_broken() tells the reader to discard what
/// it has made of them.
class FileMapping {
 public:
  /// Throws std::system_error.
  FileMapping(int descriptor, size_t size);
  ~FileMapping();
  FileMapping(const FileMapping&) = delete;
  FileMapping& operator=(const FileMapping&) = delete;

  std::string_view view() const { return {start_, size_}; }
  bool is_broken() const { return is_broken_; }

  /// Lets the system take back the memory of the bytes before `offset`. They can still be read.
  void Release(size_t offset) const;

  /// Replaces the mapping with zeros, for the handler of SIGBUS. Returns false if the mapping does not hold `address`,
  /// or could not be replaced.
  bool RecoverFromFaultAt(const void* address);

 private:
  char* start_;
  size_t size_;
  std::atomic<bool> is_broken_ = false;
};

}  // namespace mlv::formats
