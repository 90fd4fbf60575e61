#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "base/value.h"
#include "delta/actions.h"
#include "duck/fwd.h"

// Spark 2, and later versions in the rebase mode LEGACY, count the days before 1582-10-15 by the Julian calendar, and
// say so in the file's footer. Read as it is stored, their 0001-01-01 would be 0000-12-30. They also give times before
// 1900 the offset that their zone has today, and not that of its local mean time.
namespace mlv::engine {

/// Says which files of a scan use the Julian calendar. Each list has an entry for each file: the writer's time zone if
/// the file's values of that type use it, and otherwise NULL. Both lists are empty if no file does.
struct LegacyCalendarUse {
  Value::Items dates;
  Value::Items timestamps;
};

/// Finds the files that use the Julian calendar. Reads a footer only if the statistics of `columns` allow early days.
LegacyCalendarUse FindLegacyCalendar(std::span<const delta::AddFile* const> files, std::span<const std::string> paths,
                                     const Schema& columns, duck::Database& database);

/// Returns SQL that converts a DATE or TIMESTAMP to the proleptic Gregorian calendar. `zone` is SQL for the entry of
/// the value's file in LegacyCalendarUse.
std::string FromLegacyCalendarSql(const std::string& value, const DataType& type, const std::string& zone,
                                  duck::Database& database);

}  // namespace mlv::engine
