#include "engine/embedded/legacy_calendar.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/calendar.h"
#include "base/time_zone.h"
#include "delta/parquet_sql.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "duck/quoting.h"
#include "duck/vector.h"

namespace mlv::engine {
namespace {

constexpr int64_t kFirstGregorianDay = -141427;
constexpr int64_t kStartOf1900 = -25567 * kMicrosPerDay;

// Converts a Julian day number to the Gregorian one with the same year, month and day of the month.
int64_t FromJulianDay(int64_t day) {
  if (day >= kFirstGregorianDay) return day;
  // Years are counted from March, so that a leap day is the last of its year.
  constexpr int64_t kJulianMarchOfYearZero = -719470;
  constexpr int64_t kDaysOfFourYears = 1461;
  const int64_t elapsed = day - kJulianMarchOfYearZero;
  const int64_t year = FloorDivide((4 * elapsed) + 3, kDaysOfFourYears);
  const int64_t day_of_year = elapsed - FloorDivide(year * kDaysOfFourYears, 4);
  return ToDays({.year = static_cast<int>(year), .month = 3, .day = 1}) + day_of_year;
}

// Summer time is ahead of standard time, and no zone has it in both January and July.
int64_t StandardOffset(TimeZone zone) {
  const auto offset_in = [&](int month) {
    const int64_t instant = ToDays({.year = 2025, .month = month, .day = 1}) * kMicrosPerDay;
    return zone.ToLocal(instant) - instant;
  };
  return std::min(offset_in(1), offset_in(7));
}

// The instant at which the zone's clocks showed the date and time that the writer meant.
int64_t FromJulianInstant(int64_t micros, std::string_view zone_name) {
  if (micros >= kStartOf1900) return micros;
  const TimeZone zone = TimeZone::Get(zone_name);
  const int64_t local = micros + StandardOffset(zone);
  const int64_t day = FloorDivide(local, kMicrosPerDay);
  return zone.ToInstant(local + ((FromJulianDay(day) - day) * kMicrosPerDay));
}

bool MayHaveEarlyDays(const delta::AddFile& file, const Schema& columns) {
  const delta::FileStatistics statistics = delta::ReadStatistics(file, columns);
  for (size_t i = 0; i < columns.size(); ++i) {
    const delta::ColumnStatistics& known = statistics.columns[i];
    if (statistics.row_count && known.null_count == statistics.row_count) continue;
    const int64_t first_unaffected = columns[i].type.Is(TypeId::kDate) ? kFirstGregorianDay : kStartOf1900;
    if (known.lowest.is_null() || known.lowest.integer() < first_unaffected) return true;
  }
  return false;
}

// Returns, by path, the writer's time zone for each file whose footer has the key `mark`, or that was written by a
// Spark too old to set it. Before 3.2, Spark did not record its zone.
std::map<std::string, Value> ZonesOfMarkedFiles(duck::Connection& connection, std::span<const std::string> patterns,
                                                std::string_view mark, std::string_view first_version_with_mark) {
  const std::string sql = fmt::format(
      "SELECT file_name, coalesce(decode(max(value) FILTER (key = 'org.apache.spark.timeZone')), 'UTC') "
      "FROM parquet_kv_metadata({}) GROUP BY file_name "
      "HAVING bool_or(key = 'org.apache.spark.{}' OR key = 'org.apache.spark.version' AND value < '{}')",
      duck::StringList(patterns), mark, first_version_with_mark);
  std::map<std::string, Value> zones;
  for (const Row& row : connection.Query(sql)) zones[row[0].text()] = row[1];
  return zones;
}

std::set<std::string> FilesWithInt96(duck::Connection& connection, std::span<const std::string> patterns) {
  std::set<std::string> paths;
  for (const Row& row : connection.Query(fmt::format(
           "SELECT DISTINCT file_name FROM parquet_schema({}) WHERE type = 'INT96'", duck::StringList(patterns)))) {
    paths.insert(row[0].text());
  }
  return paths;
}

}  // namespace

LegacyCalendarUse FindLegacyCalendar(std::span<const delta::AddFile* const> files, std::span<const std::string> paths,
                                     const Schema& columns, duck::Database& database) {
  Schema dated;
  std::ranges::copy_if(columns, std::back_inserter(dated), [](const Field& column) {
    return column.type.Contains(TypeId::kDate) || column.type.Contains(TypeId::kTimestamp);
  });
  std::vector<std::string> suspects;
  for (size_t i = 0; i < files.size() && !dated.empty(); ++i) {
    if (MayHaveEarlyDays(*files[i], dated)) suspects.push_back(delta::EscapeWildcards(paths[i]));
  }
  if (suspects.empty()) return {};

  duck::Connection connection(database);
  // Timestamps that are stored as INT96 have a mark of their own.
  std::map<std::string, Value> legacy = ZonesOfMarkedFiles(connection, suspects, "legacyDateTime", "3.0");
  std::map<std::string, Value> legacy_int96 = ZonesOfMarkedFiles(connection, suspects, "legacyINT96", "3.1");
  if (legacy.empty() && legacy_int96.empty()) return {};
  const std::set<std::string> int96 = FilesWithInt96(connection, suspects);
  LegacyCalendarUse use;
  for (const std::string& path : paths) {
    use.dates.push_back(legacy[path]);
    use.timestamps.push_back((int96.contains(path) ? legacy_int96 : legacy)[path]);
  }
  return use;
}

std::string FromLegacyCalendarSql(const std::string& value, const DataType& type, const std::string& zone,
                                  duck::Database& database) {
  const std::string name = "mlv_from_julian_" + type.ToString();
  const auto convert = [is_date = type.Is(TypeId::kDate)](const duck::Batch& arguments, duck::Vector& result) {
    for (size_t row = 0; row < arguments.size; ++row) {
      if (arguments.columns[0].IsNull(row)) {
        result.SetNull(row);
        continue;
      }
      auto time = static_cast<int64_t>(arguments.columns[0].GetWide(row));
      if (!arguments.columns[1].IsNull(row)) {
        time = is_date ? FromJulianDay(time) : FromJulianInstant(time, arguments.columns[1].GetText(row));
      }
      result.SetWide(row, time);
    }
  };
  database.Register({.name = name, .parameters = {type, TypeId::kString}, .result = type, .body = convert});
  return fmt::format("{}({}, {})", name, value, zone);
}

}  // namespace mlv::engine
