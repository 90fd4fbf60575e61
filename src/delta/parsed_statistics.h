#pragma once

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"
#include "delta/actions.h"

namespace mlv::delta {

/// The statistics and the partition values of files as typed structs. A table asks its checkpoints to have them with
/// the property delta.checkpoint.writeStatsAsStruct.
class ParsedStatistics {
 public:
  explicit ParsedStatistics(const Metadata& metadata);

  /// Returns the extra fields of the struct `add`: stats_parsed, and partitionValues_parsed in a partitioned table.
  const Schema& fields() const { return fields_; }
  /// Returns a file's value for each of fields(). A statistic that is missing or cannot be parsed is NULL.
  Value::Items ValuesOf(const AddFile& file) const;

 private:
  Schema fields_;
  TimeZone partition_zone_;
};

}  // namespace mlv::delta
