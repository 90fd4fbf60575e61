#include "report/breaks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/columns.h"
#include "delta/log.h"
#include "delta/statistics.h"
#include "lake/lake.h"
#include "lake/object.h"

namespace mlv::report {
namespace {

constexpr size_t kComparedVersions = 8;
/// With fewer changes before the last one, there is no baseline to compare it with.
constexpr size_t kFewestEarlierChanges = 3;
/// A change is an anomaly if it is this many times the largest earlier change, and at least a tenth of the rows.
constexpr double kTimesUsual = 3;
constexpr double kLeastShare = 0.1;
constexpr double kLeastRows = 10;

struct VersionFigures {
  double rows = 0;
  /// The share of NULLs in each column for which every file has a null count.
  std::map<std::string, double> null_shares;
};

VersionFigures FiguresOf(const delta::Snapshot& table) {
  const Schema columns = delta::PhysicalSchema(table.metadata());
  std::vector<double> nulls(columns.size());
  double stored_rows = 0;
  for (const delta::AddFile& file : table.files()) {
    const delta::FileStatistics statistics = delta::ReadStatistics(file, columns);
    stored_rows += static_cast<double>(statistics.row_count.value_or(0));
    for (size_t index = 0; index < columns.size(); ++index) {
      const auto count = index < statistics.columns.size() ? statistics.columns[index].null_count : std::nullopt;
      nulls[index] += count ? static_cast<double>(*count) : NAN;
    }
  }
  VersionFigures figures{.rows = static_cast<double>(delta::EstimateRows(table.files()))};
  for (size_t index = 0; index < columns.size() && stored_rows > 0; ++index) {
    if (!std::isnan(nulls[index])) figures.null_shares[table.schema()[index].name] = nulls[index] / stored_rows;
  }
  return figures;
}

/// Returns the figures after each of the last commits that changed rows, newest first.
std::vector<VersionFigures> ReadFigures(lake::Lake& lake, const delta::Snapshot& table) {
  const delta::Log log(table.location(), lake.database());
  std::vector<VersionFigures> versions;
  try {
    for (const delta::Commit& commit : log.History(3 * kComparedVersions)) {
      if (commit.actions.ChangesRows() && versions.size() < kComparedVersions)
        versions.push_back(FiguresOf(*log.AtVersion(commit.version)));
    }
  } catch (const Error& error) {
    // Old versions may have been cleaned up, and one damaged log must not hide the findings of other views.
    if (error.code() == ErrorCode::kCancelled) throw;
  }
  return versions;
}

/// Returns whether the last change in `values`, which are newest first, is far larger than the earlier changes.
bool IsAnomaly(const std::vector<double>& values, double least_change) {
  if (values.size() < kFewestEarlierChanges + 2) return false;
  double usual = 0;
  for (size_t index = 2; index < values.size(); ++index)
    usual = std::max(usual, std::abs(values[index - 1] - values[index]));
  return std::abs(values[0] - values[1]) >= std::max(least_change, kTimesUsual * usual);
}

}  // namespace

std::vector<Callout> FindBreaks(lake::Lake& lake, const lake::ObjectName& name) {
  const lake::ObjectPtr object = name.is_attached() ? nullptr : lake::ReadObject(lake, name);
  if (!object || !object->snapshot) return {};
  const std::vector<VersionFigures> versions = ReadFigures(lake, *object->snapshot);
  if (versions.size() < 2) return {};
  std::vector<Callout> callouts;
  std::vector<double> rows(versions.size());
  std::ranges::transform(versions, rows.begin(), &VersionFigures::rows);
  if (IsAnomaly(rows, std::max(kLeastRows, kLeastShare * rows[1]))) {
    callouts.push_back({CalloutKind::kRowCount, name,
                        fmt::format("it went from {} to {}, which is far more of a change than usual",
                                    WithThousands(std::llround(rows[1])), Counted(std::llround(rows[0]), "row"))});
  }
  for (const auto& [column, share] : versions[0].null_shares) {
    std::vector<double> shares;
    for (const VersionFigures& version : versions) {
      if (version.null_shares.contains(column)) shares.push_back(version.null_shares.at(column));
    }
    if (!IsAnomaly(shares, std::max(kLeastShare / 2, kLeastRows / std::max(rows[0], 1.0)))) continue;
    callouts.push_back({CalloutKind::kNullShare, name,
                        fmt::format("{} is NULL in {:.0f}% of its rows, and was in {:.0f}%", Quote(column), 100 * share,
                                    100 * shares[1])});
  }
  return callouts;
}

}  // namespace mlv::report
