#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "lake/run.h"
#include "report/overview.h"

// Metrics in Prometheus's text format.
namespace mlv::server {

using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// The samples of one metric.
class Metric {
 public:
  Metric(std::string_view name, std::string_view type, std::string_view help);

  void Add(Labels labels, double amount);
  std::string Text() const;

 private:
  std::string name_;
  std::string heading_;
  std::map<std::string, double> samples_;
};

/// Counts the requests and runs since the server started. Safe to share between threads.
class Counters {
 public:
  /// Gives a route a sample of zero, so that it appears before its first request.
  void DeclareRoute(std::string_view method, std::string_view route);
  void CountRequest(std::string_view method, std::string_view route, int status, int64_t millis);
  void CountRun(const lake::RunResult& run);
  std::string Text() const;

 private:
  mutable std::mutex mutex_;
  Metric requests_{"mlv_http_requests_total", "counter", "Requests that were answered."};
  Metric request_seconds_{"mlv_http_request_seconds_total", "counter", "Time spent on requests."};
  Metric runs_{"mlv_runs_total", "counter", "Runs of this server that have ended."};
  Metric run_seconds_{"mlv_run_seconds_total", "counter", "Time spent on those runs."};
  Metric refreshes_{"mlv_refreshes_total", "counter", "Views and tasks in those runs."};
};

/// Returns the gauges of each view and source, in Prometheus's text format.
std::string OverviewMetrics(const report::Overview& overview);

}  // namespace mlv::server
