#include "server/thrift/calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "base/text_file.h"
#include "base/value_text.h"
#include "server/row_stream.h"
#include "server/thrift/cells.h"
#include "server/thrift/row_sets.h"

namespace mlv::server::thrift {
namespace {

// The protocol counts its versions from 0. The sixth was the first with columnar results.
constexpr int32_t kOldestVersion = 5;
constexpr int32_t kNewestVersion = 9;

constexpr int32_t kErrorStatus = 3;
enum WireState : uint8_t { kRunning = 1, kFinished = 2, kCancelled = 3, kFailed = 5, kPending = 7, kTimedOut = 8 };
enum Orientation : uint8_t { kNext = 0, kFirst = 4 };
constexpr int16_t kFromLog = 1;

/// A poll waits this long for the statement to end, as in Spark. Some clients sleep for seconds after they hear that a
/// statement still runs.
constexpr std::chrono::seconds kLongPoll{5};

// Both halves of a handle have 16 bytes. One is the session's UUID, and the other an operation's number in digits.

std::string BytesOfUuid(std::string text) {
  std::erase(text, '-');
  std::string bytes;
  for (size_t index = 0; index < text.size(); index += 2)
    bytes += static_cast<char>(std::stoi(text.substr(index, 2), nullptr, 16));
  return bytes;
}

std::string UuidOfBytes(const std::string& bytes) {
  std::string text;
  for (size_t index = 0; index < std::min<size_t>(bytes.size(), 17); ++index) {
    if (index >= 4 && index <= 10 && index % 2 == 0) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(bytes[index]));
  }
  return text;
}

std::shared_ptr<SqlSession> SessionOf(CallContext& context, const std::string& id_bytes) {
  return context.client.api.sessions().Get(UuidOfBytes(id_bytes), context.caller);
}

int64_t NumberOf(const wire::OperationHandle& handle) { return ParseInteger(handle.id.guid).value_or(-1); }

std::shared_ptr<Operation> OperationOf(CallContext& context, const wire::OperationHandle& handle) {
  return SessionOf(context, handle.id.secret)->Get(NumberOf(handle));
}

/// Turns a client's settings into USE and SET statements. A key's prefix, such as "set:hiveconf:", is dropped, since we
/// have only one kind of setting.
std::string StatementsOf(const std::map<std::string, std::string>& settings) {
  std::string script;
  for (const auto& [key, value] : settings) {
    const std::string name = key.substr(key.rfind(':') + 1);
    if (key == "use:database") {
      if (!value.empty() && value != "default") script += fmt::format("USE {};\n", Quote(value));
    } else if (!key.starts_with("use:") && !name.starts_with("hive.") && !name.starts_with("impala.")) {
      script += fmt::format("SET {} = {};\n", Quote(name), Quote(value));
    }
  }
  return script;
}

/// Waits until the operation is ready. If it fails, removes it from the session and throws its failure.
void AwaitReady(const CallContext& context, SqlSession& session, int64_t number) {
  const Operation::Status status = session.Get(number)->AwaitReady(context.client.has_hung_up);
  if (!status.failure) return;
  session.Remove(number);
  throw Refusal(*status.failure);
}

void Start(CallContext& context, const wire::SessionHandle& handle, Operation::Parameters parameters, bool waits,
           wire::StartReply& reply) {
  const std::shared_ptr<SqlSession> session = SessionOf(context, handle.id.guid);
  parameters.caller = context.caller;
  const int64_t number = context.client.api.sessions().Start(*session, std::move(parameters));
  if (waits) AwaitReady(context, *session, number);
  wire::OperationHandle operation;
  operation.id.guid = fmt::format("{:016}", number);
  operation.id.secret = handle.id.guid;
  operation.has_result = true;
  reply.__set_operation(operation);
}

/// As in Spark, a statement without a result has one column and no rows.
Schema ColumnsOf(Operation& operation) {
  Schema columns = operation.Columns();
  if (columns.empty()) columns.push_back({.name = "Result", .type = TypeId::kString});
  return columns;
}

WireState WireStateOf(const Operation::Status& status) {
  if (status.state == Operation::State::kWaiting) return kPending;
  if (status.state == Operation::State::kRunning) return kRunning;
  if (!status.failure) return kFinished;
  if (status.failure->code == "MLV_QUERY_TIMEOUT") return kTimedOut;
  return status.failure->code == ErrorCodeName(ErrorCode::kCancelled) ? kCancelled : kFailed;
}

std::string SqlStateOf(const Refusal& refusal) {
  static const std::map<std::string, std::string> kByCode{
      {"MLV_QUERY_TIMEOUT", "HYT00"},       {"MLV_CANCELLED", "HY008"},         {"MLV_UNAUTHORIZED", "28000"},
      {"MLV_NOT_ALLOWED", "42501"},         {"MLV_SESSION_NOT_FOUND", "08S01"}, {"PARSE_SYNTAX_ERROR", "42601"},
      {"TABLE_OR_VIEW_NOT_FOUND", "42P01"}, {"SCHEMA_NOT_FOUND", "42704"}};
  return kByCode.contains(refusal.code) ? kByCode.at(refusal.code) : "HY000";
}

/// SQLAlchemy's dialect for Hive recognizes a missing table only by the wording of Hive's message.
void AddWordsOfHive(Refusal& refusal, std::string_view statement) {
  constexpr std::string_view kDescribe = "DESCRIBE ";
  if (refusal.code == ErrorCodeName(ErrorCode::kTableNotFound) && statement.starts_with(kDescribe))
    refusal.hint += fmt::format(" (SemanticException: Table not found {})", statement.substr(kDescribe.size()));
}

void FetchLog(Operation& operation, bool from_start, wire::RowSet& result) {
  const Schema schema{{.name = "operation_log", .type = TypeId::kString}};
  std::string rows;
  for (const std::string& message : operation.TakeMessages(from_start)) {
    std::string row;
    AppendRow(row, {Value(message)}, schema, {});
    AppendPiece(rows, row);
  }
  result.columns = ColumnsOfRows(rows, schema);
}

}  // namespace

wire::Status StatusOf(const Refusal& refusal) {
  wire::Status status;
  status.code = kErrorStatus;
  status.__set_sql_state(SqlStateOf(refusal));
  status.__set_error_code(0);
  status.__set_error_message(RefusalText(refusal));
  return status;
}

void OpenSession(CallContext& context, const wire::OpenRequest& request, wire::OpenReply& reply) {
  reply.version = std::clamp(request.version, kOldestVersion, kNewestVersion);
  if (request.version < kOldestVersion) ThrowInvalid("the client is older than Hive 0.13", "Use a newer driver.");
  SqlSessions& sessions = context.client.api.sessions();
  const std::shared_ptr<SqlSession> session = sessions.Open(context.caller);
  if (const std::string script = StatementsOf(request.configuration); !script.empty()) {
    try {
      const int64_t number = sessions.Start(
          *session, {.job = {.kind = QueryJob::Kind::kThriftScript, .text = script}, .caller = context.caller});
      AwaitReady(context, *session, number);
      session->Remove(number);
    } catch (const Refusal&) {
      sessions.Close(session->id());
      throw;
    }
  }
  context.client.sessions.insert(session->id());
  wire::SessionHandle handle;
  handle.id.guid = handle.id.secret = BytesOfUuid(session->id());
  reply.__set_session(handle);
}

void CloseSession(CallContext& context, const wire::SessionRequest& request, wire::StatusReply& /*reply*/) {
  const std::string id = SessionOf(context, request.session.id.guid)->id();
  context.client.api.sessions().Close(id);
  context.client.sessions.erase(id);
}

// Drivers choose their dialect by the product's name and version.
void GetInfo(CallContext& context, const wire::InfoRequest& request, wire::InfoReply& reply) {
  static const std::map<int32_t, std::string> kTexts{{13, "LakeViews"}, {17, "Spark SQL"}, {18, "4.1.1"}, {10'006, ""}};
  static const std::set<int32_t> kLengthsOfNames{30, 32, 35};
  if (kLengthsOfNames.contains(request.kind)) {
    reply.info.__set_length(128);
    return;
  }
  // The reply's value is a required field, even in a refusal.
  reply.info.__set_text(kTexts.contains(request.kind) ? kTexts.at(request.kind) : "");
  SessionOf(context, request.session.id.guid);
  if (!kTexts.contains(request.kind)) ThrowInvalid(fmt::format("there is no information of the kind {}", request.kind));
}

void ExecuteStatement(CallContext& context, const wire::ExecuteRequest& request, wire::StartReply& reply) {
  RequireUtf8(request.statement, "the statement");
  Operation::Parameters parameters{.job = {.kind = QueryJob::Kind::kThriftScript,
                                           .text = request.statement,
                                           .prefix = StatementsOf(request.settings)}};
  if (request.timeout_seconds > 0)
    parameters.timeout = std::chrono::seconds(std::min<int64_t>(request.timeout_seconds, INT32_MAX));
  try {
    Start(context, request.session, std::move(parameters), !request.is_asynchronous, reply);
  } catch (Refusal& refusal) {
    AddWordsOfHive(refusal, request.statement);
    throw;
  }
}

void StartListing(CallContext& context, const wire::SessionHandle& session, const Listing& listing,
                  wire::StartReply& reply) {
  Start(context, session, {.job = {.kind = QueryJob::Kind::kThriftListing, .text = EncodeListing(listing)}}, true,
        reply);
  reply.operation.kind = static_cast<int32_t>(listing.kind);
}

void GetOperationStatus(CallContext& context, const wire::OperationRequest& request, wire::StateReply& reply) {
  const Operation::Status status = OperationOf(context, request.operation)->Await(kLongPoll);
  reply.__set_state(WireStateOf(status));
  reply.__set_has_result(true);
  reply.__set_started_millis(status.started_micros / 1000);
  reply.__set_ended_millis(status.ended_micros / 1000);
  if (!status.failure) return;
  reply.__set_sql_state(SqlStateOf(*status.failure));
  reply.__set_error_code(0);
  reply.__set_error_message(RefusalText(*status.failure));
}

void GetResultSetMetadata(CallContext& context, const wire::OperationRequest& request, wire::SchemaReply& reply) {
  reply.__set_schema(DescribeResult(ColumnsOf(*OperationOf(context, request.operation))));
}

void FetchResults(CallContext& context, const wire::FetchRequest& request, wire::FetchReply& reply) {
  constexpr int64_t kUsualRows = 1000;
  const std::shared_ptr<Operation> operation = OperationOf(context, request.operation);
  if (request.source == kFromLog) {
    reply.__set_rows({});
    FetchLog(*operation, request.orientation == kFirst, reply.rows);
    return;
  }
  if (request.orientation != kNext && (request.orientation != kFirst || operation->fetched_rows() > 0))
    ThrowInvalid("a result can only be read forward, and once", "Run the query again.");
  const Operation::Page page = operation->Fetch(request.most_rows > 0 ? request.most_rows : kUsualRows);
  const Schema columns = ColumnsOf(*operation);
  reply.__set_has_more(!page.is_last);
  reply.__set_rows({});
  reply.rows.first_row = page.first_row;
  reply.rows.columns = ColumnsOfRows(page.rows, columns);
}

void CancelOperation(CallContext& context, const wire::OperationRequest& request, wire::StatusReply& /*reply*/) {
  OperationOf(context, request.operation)->Cancel();
}

void CloseOperation(CallContext& context, const wire::OperationRequest& request, wire::StatusReply& /*reply*/) {
  SessionOf(context, request.operation.id.secret)->Remove(NumberOf(request.operation));
}

void GetQueryId(CallContext& context, const wire::OperationRequest& request, wire::QueryIdReply& reply) {
  reply.id = fmt::format("{}-{}", SessionOf(context, request.operation.id.secret)->id(), NumberOf(request.operation));
}

}  // namespace mlv::server::thrift
