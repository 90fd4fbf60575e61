#include "formats/files/scratch_folder.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>

#include "base/error_code.h"

namespace mlv::formats {
namespace {

void RequireScratchWritten(bool succeeded, const std::string& path) {
  if (succeeded) return;
  throw Error({.code = ErrorCode::kStorage,
               .message = fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)),
               .hint = "Set TMPDIR to a folder with room for the unpacked input."});
}

}  // namespace

std::string ScratchFolder::Write(const std::function<void(const ByteSink&)>& produce) {
  if (!folder_) folder_.emplace();
  std::string path = folder_->path() / std::to_string(++file_count_);
  std::ofstream file(path, std::ios::binary);
  produce([&](std::string_view bytes) { RequireScratchWritten((file << bytes).good(), path); });
  file.close();
  RequireScratchWritten(file.good(), path);
  return path;
}

}  // namespace mlv::formats
