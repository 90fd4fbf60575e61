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

  /// What the struct `add` gains: stats_parsed, and in a partitioned table partitionValues_parsed.
  const Schema& fields() const { return fields_; }
  /// One for each of those fields. What the file's statistics lack, or spell in an unknown way, is NULL.
  Value::Items ValuesOf(const AddFile& file) const;

 private:
  Schema fields_;
  TimeZone partition_zone_;
};

}  // namespace mlv::delta
