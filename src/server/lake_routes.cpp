// The routes about the server and the lake as a whole.

#include <unistd.h>

#include "base/clock.h"
#include "report/callouts.h"
#include "report/json.h"
#include "server/api.h"
#include "server/csv_rows.h"
#include "server/fields.h"
#include "server/node_json.h"
#include "server/openapi.h"
#include "server/row_stream.h"
#include "statements/context.h"

namespace mlv::server {
namespace {

Response GetHealth(const Call& /*call*/) { return {.body = R"({"status":"ok"})"}; }

Response GetOpenApi(const Call& /*call*/) { return {.body = std::string(OpenApiDocument())}; }

std::string Gauge(std::string_view name, std::string_view help, int64_t value) {
  Metric metric(name, "gauge", help);
  metric.Add({}, static_cast<double>(value));
  return metric.Text();
}

Response GetMetrics(const Call& call) {
  const schedule::Service& service = call.api.service();
  return {.body = call.api.counters().Text() + OverviewMetrics(call.api.GetLineage()->overview) +
                  Gauge("mlv_runs_pending", "Runs of this server that wait or run.", std::ssize(service.Queue())) +
                  Gauge("mlv_fires_schedules", "1 if this server fires the lake's schedules.",
                        service.fires_schedules() ? 1 : 0) +
                  Gauge("mlv_memory_bytes", "The server's own memory, without its runs and queries.",
                        runs::PrivateBytesOf(::getpid())),
          .content_type = "text/plain; version=0.0.4; charset=utf-8"};
}

Response GetLake(const Call& call) {
  const Limits& limits = call.api.options().limits;
  Json json;
  json["name"] = call.api.lake().name();
  json["version"] = MLV_VERSION;
  json["can_write"] = call.caller.right == Right::kWrite;
  json["fires_schedules"] = call.api.service().fires_schedules();
  json["limits"]["body_bytes"] = limits.body_bytes;
  json["limits"]["upload_bytes"] = limits.upload_bytes;
  json["limits"]["result_rows"] = limits.result_rows;
  json["limits"]["result_bytes"] = limits.result_bytes;
  json["limits"]["query_seconds"] = std::chrono::ceil<std::chrono::seconds>(limits.query_time).count();
  return Reply(json);
}

Response GetLineage(const Call& call) { return {.body = call.api.GetLineage()->json}; }

Response GetQuality(const Call& call) {
  const Request& request = call.request;
  const report::Period period =
      report::ParsePeriod(request.Parameter("since"), request.Parameter("until"), NowMicros());
  const Permit permit(call.api.readers());
  const report::Report report = report::ReadReport(call.api.lake(), request.Parameters("selector"), period);
  return {.body = Dump(Json{{"report", report::ReportJson(report)},
                            {"worst_rules", report::WorstRulesJson(report)},
                            {"callouts", CalloutsJson(report::ReadCallouts(call.api.lake(), report))}})};
}

Response RunSql(const Call& call) {
  const Fields fields = ParseBody(call.request);
  fields.RefuseOthers({"sql", "max_rows", "session", "search", "as_text"});
  QueryJob job{.text = fields.Text("sql"),
               .most_rows = fields.Has("max_rows") ? fields.Number("max_rows", 0, INT32_MAX) : INT32_MAX,
               .search = fields.Text("search", ""),
               .as_text = fields.Flag("as_text", false)};
  if (!fields.Has("session")) return call.Run(std::move(job));
  const std::shared_ptr<SqlSession> session = call.api.sessions().Get(fields.Text("session"), call.caller);
  const std::unique_ptr<Permit> claim = session->Claim();
  job.session = session->saved()->Get();
  const Answer answer = call.api.queries().Run(std::move(job), call.caller, call.request);
  if (answer.session) session->saved()->Set(*answer.session);
  return answer.response;
}

/// Streams all rows of a query as CSV. The SQL may only read, since repeating a download must never repeat a write.
Response Download(const Call& call) {
  const Fields fields = ParseBody(call.request);
  fields.RefuseOthers({"sql", "session", "search", "for_spreadsheet"});
  const bool is_for_spreadsheet = fields.Flag("for_spreadsheet", true);
  Operation::Parameters parameters{
      .job = QueryJob{.kind = is_for_spreadsheet ? QueryJob::Kind::kSpreadsheetScript : QueryJob::Kind::kCsvScript,
                      .text = fields.Text("sql"),
                      .search = fields.Text("search", "")},
      .caller = call.caller,
      .session = std::make_shared<SavedSession>()};
  parameters.caller.right = std::min(call.caller.right, Right::kRead);
  if (fields.Has("session"))
    parameters.session->Set(call.api.sessions().Get(fields.Text("session"), call.caller)->saved()->Get());
  const auto operation = std::make_shared<Operation>(call.api.queries(), std::move(parameters));
  operation->AwaitReady(call.request.is_abandoned);
  const std::vector<std::string> names = FieldNames(operation->Columns());
  // Without a byte order mark, Excel does not take the file for UTF-8.
  std::string header = is_for_spreadsheet ? "\xEF\xBB\xBF" : "";
  (is_for_spreadsheet ? AppendSpreadsheetRow : AppendCsvRow)(header, Row(names.begin(), names.end()),
                                                             statements::TextColumns(names), {});
  return {.body = header, .content_type = "text/csv; charset=utf-8", .read_more = [operation] {
            const Operation::Page page = operation->Fetch(10'000);
            std::string lines;
            for (std::string_view rest = page.rows; !rest.empty();) lines += TakePiece(rest);
            return lines;
          }};
}

Response OpenSession(const Call& call) { return Reply({{"id", call.api.sessions().Open(call.caller)->id()}}, 201); }

Response CloseSession(const Call& call) {
  const std::shared_ptr<SqlSession> session = call.api.sessions().Get(call.parts.at("id"), call.caller);
  const std::unique_ptr<Permit> claim = session->Claim();
  call.api.sessions().Close(session->id());
  return {.status = 204};
}

}  // namespace

std::vector<Route> LakeRoutes() {
  return {{"GET", "/health", Right::kNone, GetHealth},
          {"GET", "/metrics", Right::kRead, GetMetrics},
          {"GET", "/api/v1/openapi.json", Right::kNone, GetOpenApi},
          {"GET", "/api/v1/lake", Right::kQuery, GetLake},
          {"GET", "/api/v1/lineage", Right::kRead, GetLineage},
          {"GET", "/api/v1/quality", Right::kRead, GetQuality},
          {"POST", "/api/v1/sql", Right::kQuery, RunSql},
          {"POST", "/api/v1/downloads", Right::kQuery, Download},
          {"POST", "/api/v1/sessions", Right::kQuery, OpenSession},
          {"DELETE", "/api/v1/sessions/{id}", Right::kQuery, CloseSession}};
}

}  // namespace mlv::server
