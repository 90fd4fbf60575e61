#include "server/query_runner.h"

#include <fmt/ranges.h>

#include <csignal>

#include "base/clock.h"
#include "base/error_code.h"
#include "server/log.h"

namespace mlv::server {
namespace {

constexpr std::chrono::milliseconds kWatchInterval{10};
/// How long a worker has to stop after SIGINT before it is killed.
constexpr int64_t kGraceMillis = 2000;
constexpr int64_t kWaitingSlots = 16;
/// The bytes by which an answer may exceed the limit on rows, to make room for its columns and messages.
constexpr int64_t kAnswerMargin = 4'000'000;

Refusal OutOfMemory(int64_t most_bytes) {
  return Refusal(Error({.code = ErrorCode::kOutOfMemory,
                        .message = fmt::format("the query needs more than {} MB of memory", most_bytes / 1'000'000),
                        .hint = "Run it with `mlv sql`. The server's --query-memory sets this limit."}));
}

Refusal AnswerIsTooLarge() {
  return Refusal(Error({.code = ErrorCode::kLimitExceeded,
                        .message = "the answer is too large",
                        .hint = "Ask for less. The server's --max-result sets this limit."}));
}

ProcessRequest QueryProgramOn(lake::LakeOptions lake, const Limits& limits) {
  // The engine's limit makes it spill in good time. That limit misses some of a query's allocations, so Await also
  // watches the process's memory.
  lake.database.memory_limit = fmt::format("{}KB", (limits.query_bytes / 1000 * 2 / 3) + 1);
  ProcessRequest request{.arguments = ProgramOn(lake)};
  // A request's limits cannot hold on a cluster, and Spark would take most of its time to start.
  request.arguments.emplace_back("--engine=embedded");
  return request;
}

Refusal RefusalWithoutAnswer(const ProcessResult& result) {
  const std::string ending =
      result.signal != 0 ? fmt::format("signal {}", result.signal) : fmt::format("status {}", result.exit_status);
  LogEvent("query_died", {{"ending", ending}});
  return Refusal(Error(ErrorCode::kExecution, "the process of the query ended with " + ending));
}

/// An HTTP request that waits for the whole answer.
class WaitingRequest final : public JobClient {
 public:
  WaitingRequest(const Request& request, std::chrono::milliseconds longest) : request_(&request), longest_(longest) {}

  std::optional<Refusal> ReasonToStop() override {
    if (stopwatch_.ElapsedMillis() > longest_.count()) {
      return Refusal(400, "MLV_QUERY_TIMEOUT",
                     fmt::format("the SQL took more than {} s", static_cast<double>(longest_.count()) / 1000),
                     "Run it with `mlv sql`. The server's --query-timeout sets this limit.");
    }
    if (request_->is_abandoned()) return Refusal(Error(ErrorCode::kCancelled, "the client has hung up"));
    return std::nullopt;
  }

 private:
  const Request* request_;
  std::chrono::milliseconds longest_;
  Stopwatch stopwatch_;
};

/// Buffers the results that a worker sends after it was told to stop.
class LateResults {
 public:
  void Add(runs::ChildMessage result) {
    bytes_ += result.payload.size();
    if (bytes_ <= kMostBytes) results_.push_back(std::move(result));
  }

  /// If the job succeeded before it could be stopped, passes the buffered results to the client and returns true.
  bool Complete(const std::optional<Answer>& answer, JobClient& client) {
    if (!answer || answer->response.status >= 400 || bytes_ > kMostBytes) return false;
    if (bytes_ > 0 && !answer->activity.may_have_written) return false;
    for (runs::ChildMessage& result : results_) client.Take(result);
    return true;
  }

 private:
  /// Only the results of a statement that writes are passed on, and those are small.
  static constexpr size_t kMostBytes = 1'000'000;

  std::vector<runs::ChildMessage> results_;
  size_t bytes_ = 0;
};

/// The SQL itself is left out, since it may hold values.
void LogJob(const QueryJob& job, const Caller& caller, statements::Activity activity, const std::string& code,
            const Stopwatch& stopwatch) {
  using enum QueryJob::Kind;
  const std::map<QueryJob::Kind, std::string> verbs{{kDrop, "DROP"}, {kRows, "PREVIEW"}, {kRejects, "REJECTS"}};
  if (verbs.contains(job.kind)) activity = {.verbs = {verbs.at(job.kind)}, .objects = {job.text}};
  if (job.kind == kLoad && job.request.contains("table"))
    activity = {.verbs = {"LOAD"}, .objects = {TextAt(job.request, "table")}};
  if (job.kind == kThriftListing) activity.verbs = {"LIST"};
  std::map<std::string, std::string> details{{"token", caller.name},
                                             {"statements", fmt::to_string(fmt::join(activity.verbs, ","))},
                                             {"objects", fmt::to_string(fmt::join(activity.objects, ","))},
                                             {"duration_ms", std::to_string(stopwatch.ElapsedMillis())}};
  if (!code.empty()) details["code"] = code;
  LogEvent("sql", details);
}

}  // namespace

// Unlike the program's path, /proc/self/exe is still this same program after an upgrade has replaced the file.
std::vector<std::string> ProgramOn(const lake::LakeOptions& lake) {
  std::vector<std::string> program{"/proc/self/exe", "--lake=" + lake.location};
  if (lake.database.threads > 0) program.push_back(fmt::format("--threads={}", lake.database.threads));
  if (!lake.database.memory_limit.empty()) program.push_back("--memory-limit=" + lake.database.memory_limit);
  if (!lake.database.spill_limit.empty()) program.push_back("--spill-limit=" + lake.database.spill_limit);
  return program;
}

QueryRunner::QueryRunner(const Options& options, std::function<void()> note_change)
    : limits_(options.limits),
      note_change_(std::move(note_change)),
      workers_(QueryProgramOn(options.lake, limits_)),
      compute_slots_(options.limits.queries),
      waiting_slots_(kWaitingSlots) {}

Answer QueryRunner::Run(QueryJob job, const Caller& caller, const Request& request) {
  job.most_rows = std::min(job.most_rows, limits_.result_rows);
  job.most_bytes = limits_.result_bytes;
  const Permit permit(compute_slots_);
  WaitingRequest client(request, limits_.query_time);
  return Run(std::move(job), caller, client);
}

Answer QueryRunner::Run(QueryJob job, const Caller& caller, JobClient& client) {
  const bool may_write = caller.right == Right::kWrite;
  job.access = may_write ? statements::Access::kWithinLake : statements::Access::kReadOnly;
  job.schemas = caller.schemas;
  const Stopwatch stopwatch;
  try {
    Answer answer = RunInWorker(job, client);
    if (answer.activity.may_have_written || job.kind == QueryJob::Kind::kDrop || job.kind == QueryJob::Kind::kLoad)
      note_change_();
    LogJob(job, caller, answer.activity, answer.response.status < 400 ? "" : RefusalOf(answer.response).code,
           stopwatch);
    return answer;
  } catch (const Refusal& refusal) {
    // A job that was stopped may have changed something first.
    if (may_write) note_change_();
    LogJob(job, caller, {}, refusal.code, stopwatch);
    throw;
  }
}

Answer QueryRunner::RunInWorker(const QueryJob& job, JobClient& client) {
  std::unique_ptr<runs::Worker> worker;
  try {
    worker = workers_.Start(runs::MessageKind::kQuery, EncodeJob(job));
  } catch (const Error& error) {
    throw Refusal(429, "MLV_BUSY", error.message(), "Try again in a moment.");
  }
  Answer answer = Await(*worker, client);
  // A worker that still holds much memory is not reused, since that would count against the next query's limit.
  if (runs::PrivateBytesOf(worker->id()) <= limits_.query_bytes / 4) workers_.Return(std::move(worker));
  return answer;
}

void QueryRunner::Close() {
  is_closed_ = true;
  compute_slots_.Close();
}

// If this throws, the caller's Worker is destroyed, which kills its process.
Answer QueryRunner::Await(runs::Worker& worker, JobClient& client) const {
  Stopwatch stopwatch;
  std::optional<Refusal> stop;
  LateResults late;
  while (true) {
    const bool has_ended = worker.Wait(kWatchInterval);
    for (runs::ChildMessage& result : worker.TakeResults()) stop ? late.Add(std::move(result)) : client.Take(result);
    if (has_ended) break;
    if (runs::PrivateBytesOf(worker.id()) > limits_.query_bytes) throw OutOfMemory(limits_.query_bytes);
    if (stop && stopwatch.ElapsedMillis() > kGraceMillis) throw Refusal(*stop);
    if (stop) continue;
    stop = is_closed_ ? Refusal(Error(ErrorCode::kCancelled, "the server is stopping")) : client.ReasonToStop();
    if (!stop) continue;
    worker.Signal(SIGINT);
    stopwatch = {};
  }
  std::optional<Answer> answer = DecodeAnswer(worker.messages());
  if (stop && !late.Complete(answer, client)) throw Refusal(*stop);
  if (!answer) throw RefusalWithoutAnswer(worker.exit().value_or(ProcessResult()));
  if (std::ssize(answer->response.body) > limits_.result_bytes + kAnswerMargin) throw AnswerIsTooLarge();
  return std::move(*answer);
}

}  // namespace mlv::server
