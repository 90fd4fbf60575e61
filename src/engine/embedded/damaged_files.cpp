#include "engine/embedded/damaged_files.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "delta/parquet_sql.h"
#include "delta/paths.h"
#include "duck/database.h"
#include "duck/quoting.h"
#include "duck/vector.h"
#include "engine/sources.h"

namespace mlv::engine {
namespace {

void ReadWholeFile(duck::Connection& connection, const std::string& path, const std::string& name) {
  try {
    connection.Stream(fmt::format("FROM read_parquet({}, hive_partitioning = false)",
                                  duck::StringLiteral(delta::EscapeWildcards(path))),
                      [](const duck::Batch&) {});
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    if (error.code() != ErrorCode::kExecution && error.code() != ErrorCode::kStorage) return;
    const std::string fault = fmt::format("the data file {} is damaged", name);
    throw Error({.code = ErrorCode::kInvalidFile,
                 .message = fmt::format("{} ({})", fault, error.message()),
                 .without_values = fault});
  }
}

}  // namespace

void BlameDamagedFile(const Error& error, const plan::PlanPtr& plan, duck::Database& database) {
  // Reading every file again takes long, so it is done only after an error of the Parquet reader.
  if (!error.details().may_be_file_damage) return;
  duck::Connection connection(database);
  for (const DeltaSource* source : DeltaSourcesOf(plan)) {
    for (const delta::AddFile& file : source->files()) {
      const storage::Place& folder = source->snapshot()->location();
      ReadWholeFile(connection, delta::PathForQuery(folder, file, database),
                    delta::ResolvePath(folder, file.path).path());
    }
  }
}

}  // namespace mlv::engine
