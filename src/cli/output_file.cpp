#include "cli/output_file.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/error_code.h"

namespace mlv::cli {

// The file is written in place rather than by a rename, since the path may be a pipe or a device.
void WriteFile(const std::string& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  file << content;
  file.close();
  if (file) return;
  throw Error(ErrorCode::kStorage, fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
}

}  // namespace mlv::cli
