#include "view/partition_times.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/columns.h"

namespace mlv::view {

void RefuseAmbiguousPartitionTimes(const lake::ObjectName& name, const delta::Snapshot& table,
                                   const std::string& session_zone) {
  const TimeZone zone = TimeZone::Get(session_zone);
  if (zone.is_utc() || table.Property(delta::kPartitionTimeZoneProperty)) return;
  for (const size_t index : delta::PartitionIndexes(table.metadata())) {
    if (!table.schema()[index].type.Is(TypeId::kTimestamp)) continue;
    const Field column = delta::PhysicalSchema(table.metadata())[index];
    const auto depends_on_zone = [&](const delta::AddFile& file) {
      return delta::ReadPartitionValue(file, column, zone) != delta::ReadPartitionValue(file, column, TimeZone());
    };
    if (std::ranges::none_of(table.files(), depends_on_zone)) continue;
    throw Error({.code = ErrorCode::kInvalidTimeZone,
                 .message = fmt::format(
                     "the values of the partition column {} of {} name no time zone, so they may be in UTC or in {}",
                     Quote(table.schema()[index].name), name.Quoted(), session_zone),
                 .hint = fmt::format(
                     "Name the zone of the Spark session that wrote them: ALTER TABLE {} SET TBLPROPERTIES ({} = {}).",
                     name.ToSql(), QuoteString(delta::kPartitionTimeZoneProperty), QuoteString(session_zone))});
  }
}

}  // namespace mlv::view
