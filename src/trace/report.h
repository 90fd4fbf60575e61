#pragma once

#include <functional>
#include <vector>

#include "base/clock.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "trace/trace.h"
#include "trace/view_as_read.h"

namespace mlv::trace {

/// Collects the findings of one trace.
class Report {
 public:
  Report(lake::Catalog& catalog, const Request& request) : catalog_(catalog), request_(request) {}

  const Request& request() const { return request_; }
  lake::Catalog& catalog() const { return catalog_; }
  Finder& finder() { return finder_; }
  Finder FinderFor(const ViewAsRead& view) const { return {catalog_.lake().engine(), view.record().clock_micros}; }

  /// Sets whether the findings that follow are about sensitive rows, and so must show no values.
  void SetSensitive(bool is_sensitive) { is_sensitive_ = is_sensitive; }

  /// Adds a finding about a version of an object, with the count and a sample of any rows.
  void Add(int level, FindingKind kind, const Located& where, const plan::PlanPtr& rows, std::string note = {});
  void Add(Finding finding) { findings_.push_back(std::move(finding)); }
  /// Runs a step whose failure, such as a version that is gone, adds a remark and ends only this branch of the trace.
  /// Returns whether the step succeeded.
  bool Attempt(int level, const Located& where, const std::function<void()>& step);

  std::vector<Finding>& findings() { return findings_; }

 private:
  lake::Catalog& catalog_;
  const Request& request_;
  Finder finder_{catalog_.lake().engine(), NowMicros()};
  bool is_sensitive_ = false;
  std::vector<Finding> findings_;
};

// One function for each kind of trace. `rows` must have addresses.
void TraceSources(Report& report, const Located& start, const plan::PlanPtr& rows);
void TraceRejected(Report& report, const Located& view);
void TraceDestinations(Report& report, const Located& start, const plan::PlanPtr& rows);
void TraceHistory(Report& report, const Located& start);

}  // namespace mlv::trace
