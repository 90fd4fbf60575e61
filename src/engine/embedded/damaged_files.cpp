#include "engine/embedded/damaged_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "delta/parquet_sql.h"
#include "delta/paths.h"
#include "duck/quoting.h"
#include "engine/sources.h"

namespace mlv::engine {
namespace {

// Reading every file again takes long, so it is done only after the words of DuckDB's Parquet reader.
bool MayBeParquetDamage(const Error& error) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"parquet", "tprotocol", "know what type", "buffer", "compress", "dictionary", "page", "encoding", "varint"});
  const std::string message = ToLower(error.message());
  const auto mentions = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  return (error.code() == ErrorCode::kExecution || error.code() == ErrorCode::kStorage) && !mentions(".parquet") &&
         std::ranges::any_of(kWords, mentions);
}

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
  if (!MayBeParquetDamage(error)) return;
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
