#include "engine/embedded/file_scan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "delta/parquet_sql.h"
#include "duck/quoting.h"

namespace mlv::engine {
namespace {

std::string SelectFromFiles(const Schema& schema, const FileGroup& group) {
  std::vector<std::string> items;
  for (const Field& field : schema) {
    const auto found = std::ranges::find(group.columns, field.name);
    // The greatest of one value is that value, but DuckDB then knows no bounds for it. It would take those of a lone
    // file's footer, which may be wrong, and sort and group by only as many bits as they call for.
    std::string value =
        found == group.columns.end() ? "NULL" : fmt::format("greatest(c{})", found - group.columns.begin());
    if (!group.labels.empty() && &field == &schema.back()) {
      value = duck::StringList(group.labels) + "[CAST(file_index AS BIGINT) + 1]";
    }
    items.push_back(
        fmt::format("CAST({} AS {}) AS {}", value, duck::TypeName(field.type), duck::Identifier(field.name)));
  }
  return fmt::format("SELECT {} FROM {}", fmt::join(items, ", "), NumberedParquetSql(group));
}

}  // namespace

std::string ExactFileList(std::span<const std::string> paths) {
  std::vector<std::string> patterns;
  std::ranges::transform(paths, std::back_inserter(patterns), delta::EscapeWildcards);
  return duck::StringList(patterns);
}

std::string ReadParquetSql(const FileGroup& group) {
  return fmt::format("read_parquet({}, hive_partitioning = false, can_have_nan = true)", ExactFileList(group.paths));
}

std::string NumberedParquetSql(const FileGroup& group) {
  std::vector<std::string> aliases;
  aliases.reserve(group.columns.size());
  for (size_t index = 0; index < group.columns.size(); ++index) aliases.push_back(fmt::format("c{}", index));
  return fmt::format("{} AS files({})", ReadParquetSql(group), fmt::join(aliases, ", "));
}

std::string ParquetSchemaSql(const FileGroup& group) {
  return fmt::format("parquet_schema({})", ExactFileList(group.paths));
}

std::string FileScanSql(const FileSource& source) {
  if (const auto* rows = std::get_if<FedRows>(&source.content())) return "SELECT * FROM " + rows->sql;
  std::vector<std::string> selects;
  for (const FileGroup& group : std::get<std::vector<FileGroup>>(source.content())) {
    selects.push_back(SelectFromFiles(source.schema(), group));
  }
  return fmt::to_string(fmt::join(selects, " UNION ALL "));
}

}  // namespace mlv::engine
