#include "engine/files/not_null.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/parquet_sql.h"
#include "duck/database.h"

namespace mlv::engine {
namespace {

// A predicate that is true when `value` has a NULL where `field` allows none; empty if it allows them all.
std::string ForbiddenNullSql(const std::string& value, const Field& field, int depth) {
  const Schema& children = field.type.fields();
  std::vector<std::string> tests;
  if (field.type.Is(TypeId::kStruct)) {
    for (size_t i = 0; i < children.size(); ++i) {
      const std::string test =
          ForbiddenNullSql(fmt::format("struct_extract_at({}, {})", value, i + 1), children[i], depth);
      if (!test.empty()) tests.push_back(fmt::format("({} IS NOT NULL AND ({}))", value, test));
    }
  } else if (field.type.IsNested()) {
    const std::string item = fmt::format("item{}", depth);
    const std::string items = field.type.Is(TypeId::kMap) ? fmt::format("map_values({})", value) : value;
    const std::string test = ForbiddenNullSql(item, children.back(), depth + 1);
    if (!test.empty()) tests.push_back(fmt::format("len(list_filter({}, lambda {}: {})) > 0", items, item, test));
  }
  if (!field.nullable) tests.push_back(value + " IS NULL");
  return fmt::format("{}", fmt::join(tests, " OR "));
}

}  // namespace

void CheckNotNull(duck::Connection& connection, std::span<const CopiedFile> files, const Schema& stored) {
  for (size_t i = 0; i < stored.size(); ++i) {
    const std::string test = ForbiddenNullSql("c0", stored[i], 0);
    if (test.empty()) continue;
    int64_t violations = 0;
    std::vector<std::string> unknown;
    for (const CopiedFile& file : files) {
      const auto nulls = file.statistics.columns[i].null_count;
      violations += nulls.value_or(0);
      if (!nulls) unknown.push_back(file.path);
    }
    if (!unknown.empty()) {
      const std::string scan = delta::ReadParquetSql(unknown, delta::ColumnsByName({stored[i]}));
      violations += connection.Query(fmt::format("SELECT count(*) FROM {} WHERE {}", scan, test))[0][0].integer();
    }
    if (violations > 0) ThrowNullInColumn(stored[i], violations);
  }
}

void ThrowNullInColumn(const Field& column, int64_t rows) {
  throw Error(ErrorCode::kDeltaConstraint,
              fmt::format("NOT NULL on the column {} is violated by {}", Quote(column.name), Counted(rows, "row")));
}

}  // namespace mlv::engine
