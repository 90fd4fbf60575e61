#include "write/power_bi.h"

#include <fmt/format.h>

#include "base/text.h"
#include "delta/columns.h"

namespace mlv::write {

std::vector<std::string> FileCountWarnings(const lake::ObjectName& view, const delta::Snapshot& table) {
  if (table.files().size() <= kMostDirectLakeFiles) return {};
  return {
      fmt::format("{} has {} files, and Power BI's Direct Lake reads at most {} on capacities up to F32; for a "
                  "report, use fewer partitions or OPTIMIZE",
                  view.ToString(), WithThousands(std::ssize(table.files())), WithThousands(kMostDirectLakeFiles))};
}

std::vector<std::string> PowerBiWarnings(const lake::ObjectName& view, const delta::Snapshot& table) {
  std::vector<std::string> warnings = FileCountWarnings(view, table);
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
