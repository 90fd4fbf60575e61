#include "write/power_bi.h"

#include <fmt/format.h>

#include "base/text.h"
#include "delta/columns.h"
#include "delta/properties.h"
#include "delta/statistics.h"
#include "write/file_layout.h"

namespace mlv::write {

namespace {

/// The most files, and also the most row groups, that Direct Lake reads of one table on capacities up to F32.
constexpr size_t kMostDirectLakeFiles = 1000;

/// The log does not count row groups, so this goes by their intended size. A writer that is short of memory makes more.
int64_t EstimateRowGroups(const delta::Snapshot& table) {
  const bool is_laid_out = LayoutOf(table).kind == lake::Layout::kDirectLake;
  const int64_t size =
      delta::RowGroupRows(table.metadata()).value_or(is_laid_out ? kDirectLakeRowGroupRows : kViewRowGroupRows);
  int64_t groups = 0;
  for (const delta::AddFile& file : table.files()) groups += (delta::CountLiveRows(file).value_or(1) + size - 1) / size;
  return groups;
}

}  // namespace

std::vector<std::string> SizeWarnings(const lake::ObjectName& view, const delta::Snapshot& table) {
  const auto warning = [&](const std::string& amount, std::string_view advice) {
    return fmt::format(
        "{} has {}, and Power BI's Direct Lake reads at most {} on capacities up to F32; for a report, {}",
        view.ToString(), amount, WithThousands(kMostDirectLakeFiles), advice);
  };
  if (table.files().size() > kMostDirectLakeFiles)
    return {warning(Counted(std::ssize(table.files()), "file"), "use fewer partitions or OPTIMIZE")};
  const int64_t groups = EstimateRowGroups(table);
  if (std::cmp_less_equal(groups, kMostDirectLakeFiles)) return {};
  return {warning("about " + Counted(groups, "row group"), "use larger ones, as mlv.layout = directLake does")};
}

std::vector<std::string> PowerBiWarnings(const lake::ObjectName& view, const delta::Snapshot& table) {
  std::vector<std::string> warnings = SizeWarnings(view, table);
  if (const size_t reserved = view.name.find_first_of("\"'#%+:?`"); reserved != std::string::npos) {
    warnings.push_back(
        fmt::format("Fabric and Power BI do not allow {} in the name of a table; for a report, rename {}",
                    view.name[reserved], view.ToString()));
  }
  if (delta::ColumnMappingOf(table.metadata()) == delta::ColumnMapping::kId) {
    warnings.push_back(
        fmt::format("Power BI cannot read {} through Fabric's SQL endpoint, since it maps columns by id; "
                    "for a report, set delta.columnMapping.mode to 'name'",
                    view.ToString()));
  }
  const auto warn = [&](std::string_view kind, std::string_view advice, bool (*is_of_kind)(const DataType&)) {
    std::vector<std::string> names;
    for (const Field& column : table.schema()) {
      if (is_of_kind(column.type)) names.push_back(column.name);
    }
    if (names.empty()) return;
    warnings.push_back(fmt::format("Power BI cannot read the {} column{} {} of {}; for a report, {}", kind,
                                   names.size() == 1 ? "" : "s", QuoteAll(names), view.ToString(), advice));
  };
  warn("TIMESTAMP_NTZ", "cast to TIMESTAMP", [](const DataType& type) { return type.Is(TypeId::kTimestampNtz); });
  warn("BINARY", "use hex or base64", [](const DataType& type) { return type.Is(TypeId::kBinary); });
  warn("nested", "select the fields, or use explode or to_json", [](const DataType& type) { return type.IsNested(); });
  return warnings;
}

}  // namespace mlv::write
