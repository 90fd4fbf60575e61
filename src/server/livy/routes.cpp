#include "server/livy/routes.h"

#include <fmt/ranges.h>

#include <ranges>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/schema_json.h"
#include "server/fields.h"
#include "server/row_stream.h"

namespace mlv::server::livy {
namespace {

/// Clients sleep between two polls of a statement, so each poll waits this long for the statement to end.
constexpr std::chrono::seconds kLongPoll{1};
constexpr size_t kKeptStatements = 100;

bool IsOfFabric(const Call& call) { return call.parts.contains("lakehouseId"); }

/// Each of Fabric's high-concurrency sessions is a session of its own here, with one REPL.
bool IsHighConcurrency(const Call& call) {
  constexpr size_t kPlaceInPath = 8;
  return IsOfFabric(call) && EqualsIgnoreCase(call.request.path.at(kPlaceInPath), "highConcurrencySessions");
}

std::shared_ptr<SqlSession> SessionOf(const Call& call) {
  return call.api.sessions().Get(call.parts.at("id"), call.caller);
}

Json SessionJson(const Call& call, const SqlSession& session) {
  const std::string& id = session.id();
  if (IsHighConcurrency(call)) return {{"id", id}, {"state", "Idle"}, {"sessionId", id}, {"replId", id}};
  const char* state = session.IsBusy() ? "busy" : "idle";
  if (IsOfFabric(call)) return {{"id", id}, {"kind", "sql"}, {"state", state}, {"livyInfo", {{"currentState", state}}}};
  return {{"id", ParseInteger(id).value_or(0)}, {"kind", "sql"}, {"state", state}, {"log", Json::array()}};
}

/// Livy has no call that closes a statement, so the oldest ones are dropped here.
void ForgetOldStatements(const Call& call, SqlSession& session) {
  size_t count = 0;
  int64_t bytes = 0;
  const SqlSession::Operations operations = session.operations();
  for (const auto& [number, operation] : std::views::reverse(operations)) {
    const Operation::Status status = operation->Await();
    const bool has_room = count++ < kKeptStatements && bytes < call.api.options().limits.result_bytes;
    bytes += static_cast<int64_t>(status.held_bytes);
    if (!has_room && status.has_ended()) session.Remove(number);
  }
}

/// The statements of a session run in the order in which they came.
int64_t StartStatement(const Call& call, SqlSession& session, std::string text) {
  ForgetOldStatements(call, session);
  const SqlSession::Operations earlier = session.operations();
  return call.api.sessions().Start(session,
                                   {.job = QueryJob{.kind = QueryJob::Kind::kLivyScript, .text = std::move(text)},
                                    .caller = call.caller,
                                    .after = earlier.empty() ? nullptr : earlier.rbegin()->second,
                                    .is_fetched_whole = true});
}

void ApplySettings(const Call& call, const SqlSession& session, const Json& settings) {
  std::string script;
  for (const auto& [key, value] : settings.items())
    script +=
        fmt::format("SET {} = {};\n", Quote(key), Quote(value.is_string() ? value.get<std::string>() : Dump(value)));
  const Answer answer = call.api.queries().Run({.text = script, .session = ""}, call.caller, call.request);
  if (answer.response.status >= 400) throw RefusalOf(answer.response);
  session.saved()->Set(answer.session.value_or(""));
}

Response OpenSession(const Call& call) {
  const Fields fields = ParseBody(call.request);
  SqlSessions& sessions = call.api.sessions();
  const auto session =
      sessions.Open(call.caller, IsOfFabric(call) ? SqlSessions::Ids::kUuid : SqlSessions::Ids::kNumber);
  try {
    if (fields.Has("conf")) ApplySettings(call, *session, fields.Object("conf").json());
  } catch (const Refusal&) {
    sessions.Close(session->id());
    throw;
  }
  return Reply(SessionJson(call, *session), IsOfFabric(call) ? 202 : 201);
}

Response ListSessions(const Call& call) {
  Json list = Json::array();
  for (const std::shared_ptr<SqlSession>& session : call.api.sessions().Of(call.caller)) {
    if (ParseInteger(session->id()).has_value() != IsOfFabric(call)) list.push_back(SessionJson(call, *session));
  }
  if (IsOfFabric(call)) return Reply({{"totalCountOfMatchedItems", list.size()}, {"items", list}});
  return Reply({{"from", 0}, {"total", list.size()}, {"sessions", list}});
}

Response GetSession(const Call& call) { return Reply(SessionJson(call, *SessionOf(call))); }

Response GetSessionState(const Call& call) {
  const Json session = SessionJson(call, *SessionOf(call));
  return Reply({{"id", session.at("id")}, {"state", session.at("state")}});
}

Response DeleteSession(const Call& call) {
  call.api.sessions().Close(SessionOf(call)->id());
  return Reply({{"msg", "deleted"}});
}

// The rows are joined as text, since a parser of JSON would round their decimals.
std::string OutputJson(int64_t number, Operation& operation, const Operation::Status& status) {
  if (status.failure) {
    return Dump({{"status", "error"},
                 {"execution_count", number},
                 {"ename", status.failure->code},
                 {"evalue", RefusalText(*status.failure)},
                 {"traceback", Json::array()}});
  }
  const std::string pieces = operation.PeekAtAll();
  std::vector<std::string_view> rows;
  for (std::string_view rest = pieces; !rest.empty();) rows.push_back(TakePiece(rest));
  return fmt::format(
      R"({{"status":"ok","execution_count":{},"data":{{"application/json":{{"schema":{},"data":[{}]}}}}}})", number,
      delta::SchemaToJson(operation.Columns()), fmt::join(rows, ","));
}

std::string_view StateOf(const Operation::Status& status) {
  if (!status.has_ended()) return status.state == Operation::State::kWaiting ? "waiting" : "running";
  return status.failure && status.failure->code == ErrorCodeName(ErrorCode::kCancelled) ? "cancelled" : "available";
}

std::string StatementJson(int64_t number, Operation& operation, std::chrono::milliseconds longest = {}) {
  const Operation::Status status = operation.Await(longest);
  return fmt::format(R"({{"id":{},"code":{},"state":"{}","output":{},"progress":{},"started":{},"completed":{}}})",
                     number, Dump(operation.text()), StateOf(status),
                     status.has_ended() ? OutputJson(number, operation, status) : "null", status.has_ended() ? 1 : 0,
                     status.started_micros / 1000, status.ended_micros / 1000);
}

Response PostStatement(const Call& call) {
  const Fields fields = ParseBody(call.request);
  if (const std::string kind = fields.Text("kind", "sql"); kind != "sql")
    ThrowInvalid("a statement's kind must be sql, and not " + QuoteString(kind),
                 "LakeViews runs no Python, Scala or R here.");
  const std::shared_ptr<SqlSession> session = SessionOf(call);
  const int64_t number = StartStatement(call, *session, fields.Text("code"));
  return {.status = IsOfFabric(call) ? 200 : 201, .body = StatementJson(number, *session->Get(number))};
}

Response ListStatements(const Call& call) {
  std::vector<std::string> list;
  for (const auto& [number, operation] : SessionOf(call)->operations())
    list.push_back(StatementJson(number, *operation));
  return {.body = fmt::format(R"({{"total_statements":{},"statements":[{}]}})", list.size(), fmt::join(list, ","))};
}

int64_t NumberOfStatement(const Call& call) { return ParseInteger(call.parts.at("statementId")).value_or(-1); }

Response GetStatement(const Call& call) {
  return {.body = StatementJson(NumberOfStatement(call), *SessionOf(call)->Get(NumberOfStatement(call)), kLongPoll)};
}

Response CancelStatement(const Call& call) {
  SessionOf(call)->Get(NumberOfStatement(call))->Cancel();
  return Reply({{"msg", "canceled"}});
}

void AddRoutes(std::vector<Route>& routes, const std::string& sessions, const std::string& statements) {
  const std::string session = sessions + "/{id}";
  const std::string statement = session + statements + "/{statementId}";
  Append(routes, std::vector<Route>{{"POST", sessions, Right::kQuery, OpenSession},
                                    {"GET", session, Right::kQuery, GetSession},
                                    {"DELETE", session, Right::kQuery, DeleteSession},
                                    {"POST", session + statements, Right::kQuery, PostStatement},
                                    {"GET", session + statements, Right::kQuery, ListStatements},
                                    {"GET", statement, Right::kQuery, GetStatement},
                                    {"POST", statement + "/cancel", Right::kQuery, CancelStatement}});
}

}  // namespace

std::vector<Route> Routes() {
  const std::string fabric = "/v1/workspaces/{workspaceId}/{collection}/{lakehouseId}/livyapi/versions/{version}";
  std::vector<Route> routes{{"GET", "/sessions", Right::kQuery, ListSessions},
                            {"GET", "/sessions/{id}/state", Right::kQuery, GetSessionState},
                            {"GET", fabric + "/sessions", Right::kQuery, ListSessions}};
  AddRoutes(routes, "/sessions", "/statements");
  AddRoutes(routes, fabric + "/sessions", "/statements");
  AddRoutes(routes, fabric + "/highConcurrencySessions", "/repls/{replId}/statements");
  return routes;
}

}  // namespace mlv::server::livy
