#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "report/period.h"
#include "runs/ledger_rows.h"

// A year of frequent runs is millions of refreshes. These queries let the engine pick out the few that a report needs.
namespace mlv::report {

/// A single run, or all runs that started in the same hour or minute.
struct RunGroup {
  /// Set only if the group is a single run.
  std::string run_id;
  /// When the first and the last refresh of these runs started.
  int64_t first_micros = 0;
  int64_t last_micros = 0;
  int64_t runs = 0;
  /// How many of the runs completed every refresh that the reader sees.
  int64_t successful_runs = 0;
};

/// Queries one version of the ledger's table of refreshes.
class PeriodReader {
 public:
  /// If `views` is given, the reader sees only their refreshes.
  PeriodReader(lake::Lake& lake, const std::optional<std::set<lake::ObjectName>>& views);

  /// RunsByStep groups the runs by steps of time, and EachRun makes a group of each run. Both return the oldest first.
  std::vector<RunGroup> RunsByStep(const Period& period, int64_t step_micros) const;
  std::vector<RunGroup> EachRun(const Period& period) const;

  /// Receives a refresh, and how many refreshes it stands for: itself and those of its view that were left out just
  /// before it.
  using Consumer = std::function<void(const runs::ViewEntry& entry, int64_t refreshes)>;
  /// Passes on the refreshes oldest first, with only the fields that a report shows. If a view has the same outcome and
  /// rules many times in a row within one step of time, only the first and the last are passed on.
  void ReadOutcomes(const Period& period, int64_t step_micros, const Consumer& consume) const;

  /// Returns at least the last `count` refreshes that each view had with each status and policy, oldest first.
  std::vector<runs::ViewEntry> ReadLatestOfEachKind(const Period& period, size_t count) const;

 private:
  /// Returns the clauses "FROM ... WHERE ..." that select the period's refreshes.
  std::string RefreshesSql(const Period& period) const;
  std::string RunsSql(const Period& period) const;
  std::vector<RunGroup> ReadRunGroups(const std::string& sql) const;
  /// Splits a period into runs of whole days with a bounded number of refreshes, since a window function holds all of
  /// its rows in memory.
  std::vector<Period> Slice(const Period& period) const;

  runs::LedgerReader ledger_;
  std::string view_condition_ = "true";
};

}  // namespace mlv::report
