#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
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

/// The state of every node in the lake's graph, as the server caches it.
struct Lineage {
  report::Overview overview;
  /// The body of GET /api/v1/lineage, serialized once for all requests.
  std::string json;
};

/// The state that all routes share: the lake, its scheduler, the SQL workers, and caches. Safe to share between
/// threads.
class Api {
 public:
  /// `url` is the console's address, which alerts link to.
  Api(lake::Lake& lake, const Options& options, const std::string& url);

  lake::Lake& lake() const { return *lake_; }
  const Options& options() const { return options_; }
  Counters& counters() { return counters_; }
  QueryRunner& queries() { return queries_; }
  SqlSessions& sessions() { return sessions_; }
  schedule::Service& service() { return service_; }
  /// Limits how many routes query the ledger or plan a refresh in this process at once.
  Semaphore& readers() { return readers_; }
  /// Held from the check of a schedule's version until the schedule is stored, so that two requests which start from
  /// the same version cannot both pass.
  std::mutex& schedule_mutex() { return schedule_mutex_; }

  /// Returns a text that changes whenever a run ends or NoteChange is called. The caches are keyed by it.
  std::string Revision();
  void NoteChange();

  /// Returns the cached lineage of the current revision. A change that another process made without a run may take a
  /// moment to show.
  std::shared_ptr<const Lineage> GetLineage();
  /// Like GetLineage, but reads the lake again if the cached lineage has no node `name`.
  std::shared_ptr<const Lineage> GetLineageWith(const lake::ObjectName& name);
  /// Returns the cached graph alone, which is much cheaper than GetLineage and at least as recent.
  std::shared_ptr<const lake::Graph> GetGraph();
  /// Returns what runs::ReadRuns does, but serves the newest runs from a cache.
  std::vector<runs::RunSummary> ReadRuns(int64_t limit, std::optional<int64_t> before_micros = {},
                                         std::optional<lake::Status> status = {});

  /// Stops long-running requests, so that the server can shut down.
  void Close();

 private:
  std::shared_ptr<const Lineage> LineageOf(const std::string& revision);

  lake::Lake* lake_;
  Options options_;
  Counters counters_;
  QueryRunner queries_;
  Semaphore readers_;
  std::mutex schedule_mutex_;
  std::atomic<int64_t> changes_ = 0;
  SharedResult<Lineage> lineage_;
  SharedResult<lake::Graph> graph_;
  SharedResult<std::vector<runs::RunSummary>> newest_runs_;
  schedule::Service service_;
  /// Declared last and so destroyed first, since its operations use the other members until they end.
  SqlSessions sessions_;
};

/// One request to one route.
struct Call {
  Api& api;
  const Request& request;
  const Caller& caller;
  /// The path parameters, by their names in the route's pattern.
  std::map<std::string, std::string> parts;

  /// Runs a job in a worker, with the access that the caller's token gives.
  Response Run(QueryJob job) const { return api.queries().Run(std::move(job), caller, request).response; }
};

/// One method and path of the API, with the right that it needs and the function that answers it.
struct Route {
  std::string_view method;
  /// The path as openapi.json writes it, such as "/api/v1/views/{name}".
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
