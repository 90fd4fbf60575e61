#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "delta/actions.h"
#include "duck/database.h"

// Spark 2, and later versions in the rebase mode LEGACY, count the days before 1582-10-15 by the Julian calendar, and
// say so in the file's footer. IngestedRows as it is stored, their 0001-01-01 would be 0000-12-30. They also give times
// before 1900 the offset that their zone has today, and not that of its local mean time.
namespace mlv::engine {

/// For each file, the name of its writer's time zone if its values of a type use that calendar, and otherwise NULL.
/// Both are empty if no file does.
struct LegacyCalendarUse {
  Value::Items dates;
  Value::Items timestamps;
};

/// Reads the footers of only those files whose statistics allow such early days in the physical `columns`.
LegacyCalendarUse FindLegacyCalendar(std::span<const delta::AddFile* const> files, std::span<const std::string> paths,
                                     const Schema& columns, duck::Database& database);

/// SQL for a DATE or TIMESTAMP in our calendar. `zone` is SQL for the entry of the value's file in LegacyCalendarUse.
std::string FromLegacyCalendarSql(const std::string& value, const DataType& type, const std::string& zone,
                                  duck::Database& database);

}  // namespace mlv::engine
