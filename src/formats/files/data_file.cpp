#include "formats/files/data_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv::formats {
namespace {

constexpr size_t kLargestCopiedFile = size_t{1} << 20U;
constexpr size_t kFileBlockBytes = size_t{4} << 20U;

/// Returns a hash that differs once the file has been written to or replaced, even if its modification time was put
/// back. Returns 0 for a missing file.
uint64_t StampOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return 0;
  const std::array<int64_t, 5> state{status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  return XXH3_64bits_withSeed(state.data(), sizeof state, status.st_ino);
}

void RequireFileCall(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

}  // namespace

DataFile MakeDataFile(std::string path, std::string name, std::string label) {
  const uint64_t stamp = StampOf(path);
  return {.path = std::move(path), .name = std::move(name), .label = std::move(label), .stamp = stamp};
}

FileBytes::FileBytes(const DataFile& file)
    : path_(file.path), name_(file.name), stamp_(file.stamp ? *file.stamp : StampOf(path_)) {
  const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  std::error_code fault;
  try {
    RequireFileCall(descriptor >= 0);
    Read(descriptor);
  } catch (const std::system_error& error) {
    fault = error.code();
  }
  if (descriptor >= 0) close(descriptor);
  RequireUnchanged();
  if (fault) throw Error(ErrorCode::kStorage, fmt::format("cannot read {}: {}", name_, fault.message()));
}

void FileBytes::Read(int descriptor) {
  struct stat status{};
  RequireFileCall(fstat(descriptor, &status) == 0);
  const auto size = static_cast<size_t>(status.st_size);
  if (size > kLargestCopiedFile) {
    view_ = mapping_.emplace(descriptor, size).view();
    return;
  }
  copy_.resize(size);
  for (size_t done = 0; done < copy_.size();) {
    const ssize_t count = read(descriptor, &copy_[done], size - done);
    RequireFileCall(count >= 0);
    if (count == 0) copy_.resize(done);
    done += static_cast<size_t>(count);
  }
  view_ = copy_;
}

void FileBytes::RequireUnchanged() const {
  if (StampOf(path_) != stamp_) {
    RefuseFile(name_, "the file changed while it was read", "Try again once it is complete.");
  }
  if (mapping_ && mapping_->is_broken()) {
    throw Error(ErrorCode::kStorage, fmt::format("cannot read {}: its disk gave only a part of it", name_));
  }
}

void FileBytes::Release(size_t offset) const {
  if (mapping_) mapping_->Release(offset);
}

void FileBytes::ForEachBlock(const std::function<void(std::string_view)>& consume) const {
  for (size_t start = 0; start < view_.size();) {
    size_t end = std::min(start + kFileBlockBytes, view_.size());
    for (int extra = 0; extra < 3 && end < view_.size() && IsUtf8Continuation(view_[end]); ++extra) ++end;
    consume(view_.substr(start, end - start));
    Release(end);
    start = end;
  }
}

int64_t FileBytes::LineAt(size_t offset) const {
  int64_t line = 1;
  for (size_t index = 0; index < std::min(offset, view_.size()); ++index) {
    if (view_[index] == '\n' || (view_[index] == '\r' && !view_.substr(index).starts_with("\r\n"))) ++line;
    if ((index + 1) % kFileBlockBytes == 0) Release(index);
  }
  return line;
}

std::string FileBytes::NameLineAt(size_t offset) const {
  const int64_t line = LineAt(offset);
  RequireUnchanged();
  return ToValidUtf8(fmt::format("{}, line {}", name_, line));
}

void FileBytes::RefuseAt(size_t offset, const Cause& cause, std::string hint) const {
  RefuseFile(NameLineAt(offset), cause, std::move(hint));
}

void RefuseFile(std::string_view name, const Cause& cause, std::string hint) {
  throw Error({.code = ErrorCode::kInvalidFile,
               .message = ToValidUtf8(fmt::format("{}: {}", name, cause.text)),
               .hint = std::move(hint),
               .without_values = ToValidUtf8(fmt::format("{}: {}", name, cause.without_values))});
}

std::string NameSomeFiles(std::string_view first, size_t count) {
  if (count == 1) return std::string(first);
  return fmt::format("{} and {}", first, Counted(static_cast<int64_t>(count) - 1, "other file"));
}

}  // namespace mlv::formats
