#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "report/period.h"
#include "runs/ledger_reader.h"

// A year of frequent runs is millions of refreshes. These queries let the engine pick out the few that a report needs.
namespace mlv::report {

/// Runs that started together: one run, or those of an hour or a minute.
struct RunGroup {
  /// Only of a single run.
  std::string run_id;
  /// When the first and the last of their refreshes started.
  int64_t first_micros = 0;
  int64_t last_micros = 0;
  int64_t runs = 0;
  /// Those that completed every refresh that the reader sees.
  int64_t successful_runs = 0;
};

/// Reads one version of the table of metrics.
class PeriodReader {
 public:
  /// It sees only the refreshes of `views`, if they are given.
  PeriodReader(lake::Lake& lake, const std::optional<std::set<lake::ObjectName>>& views);

  /// Both are oldest first.
  std::vector<RunGroup> RunsByStep(const Period& period, int64_t step_micros) const;
  std::vector<RunGroup> EachRun(const Period& period) const;

  /// Takes a refresh, and how many it stands for: itself and those of its view that were left out just before it.
  using Consumer = std::function<void(const runs::ViewEntry& entry, int64_t refreshes)>;
  /// Gives the refreshes oldest first, with only what a report shows of them. Where a view has the same outcome and
  /// rules many times in a row within one step of time, it gives only the first and the last.
  void ReadOutcomes(const Period& period, int64_t step_micros, const Consumer& consume) const;

  /// At least the last `count` refreshes that each view had with each status and policy, oldest first.
  std::vector<runs::ViewEntry> ReadLatestOfEachKind(const Period& period, size_t count) const;

 private:
  /// "FROM ... WHERE ...".
  std::string RefreshesSql(const Period& period) const;
  std::string RunsSql(const Period& period) const;
  std::vector<RunGroup> ReadRunGroups(const std::string& sql) const;
  /// Parts of whole days with a bounded number of refreshes. A window function holds all its rows in memory.
  std::vector<Period> Slice(const Period& period) const;

  runs::LedgerReader ledger_;
  std::string view_condition_ = "true";
};

}  // namespace mlv::report
