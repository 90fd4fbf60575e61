#include "engine/sources.h"

#include <algorithm>
#include <limits>

#include "delta/columns.h"
#include "delta/statistics.h"

namespace mlv::engine {

std::optional<int64_t> DeltaSource::EstimateRows() const { return delta::EstimateRows(files()); }

// Only an integer has a known number of values between its bounds.
std::optional<double> DeltaSource::CountPossibleValues(size_t column) const {
  constexpr size_t kMostFilesToAsk = 1000;
  const Field field = delta::PhysicalSchema(snapshot_->metadata()).at(column);
  if (!field.type.IsIntegral() || files().empty() || files().size() > kMostFilesToAsk) return std::nullopt;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  for (const delta::AddFile& file : files()) {
    const delta::ColumnStatistics known = delta::ReadStatistics(file, {field}).columns[0];
    if (known.lowest.is_null() || known.highest.is_null()) return std::nullopt;
    lowest = std::min(lowest, static_cast<double>(known.lowest.integer()));
    highest = std::max(highest, static_cast<double>(known.highest.integer()));
  }
  return highest - lowest + 1;
}

std::vector<const DeltaSource*> DeltaSourcesOf(const plan::PlanPtr& plan) {
  std::vector<const DeltaSource*> sources;
  for (const plan::TablePtr& table : plan::TablesRead(plan)) {
    if (const auto* source = TableStorage(*table).In<DeltaSource>()) sources.push_back(source);
  }
  return sources;
}

}  // namespace mlv::engine
