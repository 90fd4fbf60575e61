#include "engine/embedded/empty_parquet.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "duck/database.h"
#include "duck/quoting.h"

namespace mlv::engine {
namespace {

std::optional<std::string> WriteEmptyParquet(duck::Database& database) {
  const int descriptor = memfd_create("empty.parquet", MFD_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  std::string path = fmt::format("/proc/self/fd/{}", descriptor);
  if (access(path.c_str(), R_OK | W_OK) != 0) {
    close(descriptor);
    return std::nullopt;
  }
  // A file must have a column. This one has a name and an id that no scan asks for.
  duck::Connection(database).Query(
      fmt::format("COPY (SELECT 0 AS _mlv_no_rows WHERE false) TO {} "
                  "(FORMAT parquet, USE_TMP_FILE false, FIELD_IDS {{_mlv_no_rows: 2000000000}})",
                  duck::StringLiteral(path)));
  return path;
}

}  // namespace

const std::optional<std::string>& EmptyParquetPath(duck::Database& database) {
  static const std::optional<std::string> path = WriteEmptyParquet(database);
  return path;
}

}  // namespace mlv::engine
