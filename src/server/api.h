#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "report/overview.h"
#include "runs/ledger.h"
#include "schedule/service.h"
#include "server/guard.h"
#include "server/metrics.h"
#include "server/query_runner.h"
#include "server/shared_result.h"
#include "server/sql_sessions.h"

namespace mlv::server {

struct Lineage {
  report::Overview overview;
  /// The body of its route.
  std::string json;
};

/// What the routes work with. Safe to share between threads.
class Api {
 public:
  /// `url` is where the console is.
  Api(lake::Lake& lake, const Options& options, const std::string& url);

  lake::Lake& lake() const { return *lake_; }
  const Options& options() const { return options_; }
  Counters& counters() { return counters_; }
  QueryRunner& queries() { return queries_; }
  SqlSessions& sessions() { return sessions_; }
  schedule::Service& service() { return service_; }
  /// For routes that query the ledger or plan a refresh in this process.
  Semaphore& readers() { return readers_; }

  /// Changes when a run ends, and after NoteChange.
  std::string Revision();
  void NoteChange();

  /// The lineage at the current revision. What others changed without a run may take a moment to show.
  std::shared_ptr<const Lineage> GetLineage();
  /// As GetLineage, but it looks again before it gives one that lacks a node.
  std::shared_ptr<const Lineage> GetLineageWith(const lake::ObjectName& name);
  /// As old as GetLineage at most, and much cheaper.
  std::shared_ptr<const lake::Graph> GetGraph();
  /// As lake::ReadRuns.
  std::vector<runs::RunSummary> ReadRuns(int64_t limit, std::optional<int64_t> before_micros = {},
                                         std::optional<lake::Status> status = {});

  /// Ends the requests that would take long.
  void Close();

 private:
  std::shared_ptr<const Lineage> LineageOf(const std::string& revision);

  lake::Lake* lake_;
  Options options_;
  Counters counters_;
  QueryRunner queries_;
  Semaphore readers_;
  std::atomic<int64_t> changes_ = 0;
  SharedResult<Lineage> lineage_;
  SharedResult<lake::Graph> graph_;
  SharedResult<std::vector<runs::RunSummary>> newest_runs_;
  schedule::Service service_;
  /// Last, since its operations use the others until they end.
  SqlSessions sessions_;
};

/// One request to one route.
struct Call {
  Api& api;
  const Request& request;
  const Caller& caller;
  /// By the names in the route's pattern.
  std::map<std::string, std::string> parts;

  /// Runs a job with the access that the token gives.
  Response Run(QueryJob job) const { return api.queries().Run(std::move(job), caller, request).response; }
};

struct Route {
  std::string_view method;
  /// As in openapi.json.
  std::string pattern;
  Right needs = Right::kWrite;
  Response (*answer)(const Call&) = nullptr;
};

std::vector<Route> LakeRoutes();
std::vector<Route> ViewRoutes();
std::vector<Route> FileRoutes();
std::vector<Route> RunRoutes();
std::vector<Route> ScheduleRoutes();

}  // namespace mlv::server
