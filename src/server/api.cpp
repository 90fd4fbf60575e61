#include "server/api.h"

#include "base/clock.h"
#include "server/log.h"
#include "server/node_json.h"

namespace mlv::server {
namespace {

constexpr int64_t kReaders = 4;
constexpr std::chrono::seconds kLineageAge{2};
/// How many runs are cached, which is enough for the first page of any list.
constexpr int64_t kNewestRuns = 250;

}  // namespace

Api::Api(lake::Lake& lake, const Options& options, const std::string& url)
    : lake_(&lake),
      options_(options),
      queries_(options, [this] { NoteChange(); }),
      readers_(kReaders),
      service_(options.lake, {.program = ProgramOn(options.lake),
                              .poll = options.poll,
                              .retry_delay = options.retry_delay,
                              .console_url = url,
                              .log = LogEvent,
                              .run_finished = [this](const lake::RunResult& run) { counters_.CountRun(run); }}),
      sessions_(queries_) {}

std::string Api::Revision() { return report::LedgerRevision(*lake_) + std::to_string(changes_); }

void Api::NoteChange() {
  ++changes_;
  service_.Wake();
}

std::shared_ptr<const Lineage> Api::LineageOf(const std::string& revision) {
  return lineage_.Get(revision, kLineageAge, [this] {
    Lineage lineage{.overview = report::ReadOverview(*lake_)};
    lineage.json = LineageJson(lineage.overview);
    return lineage;
  });
}

std::shared_ptr<const Lineage> Api::GetLineage() { return LineageOf(Revision()); }

std::shared_ptr<const Lineage> Api::GetLineageWith(const lake::ObjectName& name) {
  std::shared_ptr<const Lineage> lineage = GetLineage();
  return lineage->overview.states.contains(name) ? lineage : LineageOf(std::to_string(NowMicros()));
}

std::shared_ptr<const lake::Graph> Api::GetGraph() {
  return graph_.Get(Revision(), kLineageAge, [this] { return lake::Graph::Load(*lake_); });
}

std::vector<runs::RunSummary> Api::ReadRuns(int64_t limit, std::optional<int64_t> before_micros,
                                            std::optional<lake::Status> status) {
  if (before_micros || status || limit > kNewestRuns) {
    const Permit permit(readers_);
    return runs::ReadRuns(*lake_, limit, before_micros, status);
  }
  const auto runs = newest_runs_.Get(report::LedgerRevision(*lake_), std::chrono::hours(1),
                                     [this] { return runs::ReadRuns(*lake_, kNewestRuns); });
  return {runs->begin(), runs->begin() + std::min(limit, std::ssize(*runs))};
}

void Api::Close() {
  queries_.Close();
  readers_.Close();
  sessions_.CloseAll();
}

}  // namespace mlv::server
