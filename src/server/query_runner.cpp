#include "server/query_runner.h"

#include <csignal>

#include "base/clock.h"
#include "server/log.h"

namespace mlv::server {
namespace {

constexpr std::chrono::milliseconds kWatchInterval{10};
/// From SIGINT to SIGKILL.
constexpr int64_t kGraceMillis = 2000;
/// For columns and messages, beside the rows.
constexpr int64_t kAnswerMargin = 4'000'000;

Refusal OutOfMemory(int64_t most_bytes) {
  return Refusal(Error({.code = ErrorCode::kOutOfMemory,
                        .message = fmt::format("the query needs more than {} MB of memory", most_bytes / 1'000'000),
                        .hint = "Run it with `mlv sql`, or start the server with a higher --query-memory."}));
}

Refusal AnswerIsTooLarge() {
  return Refusal(Error({.code = ErrorCode::kLimitExceeded,
                        .message = "the answer is too large",
                        .hint = "Ask for less, or start the server with a higher --max-result."}));
}

ProcessRequest QueryProgramOn(lake::LakeOptions lake, const Limits& limits) {
  // The engine's limit makes it spill in good time. It does not count all that a query allocates, so Await watches too.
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

}  // namespace

// Unlike its path, this is the same program even after an upgrade has replaced the file.
std::vector<std::string> ProgramOn(const lake::LakeOptions& lake) {
  std::vector<std::string> program{"/proc/self/exe", "--lake=" + lake.location};
  if (lake.database.threads > 0) program.push_back(fmt::format("--threads={}", lake.database.threads));
  if (!lake.database.memory_limit.empty()) program.push_back("--memory-limit=" + lake.database.memory_limit);
  if (!lake.database.spill_limit.empty()) program.push_back("--spill-limit=" + lake.database.spill_limit);
  return program;
}

QueryRunner::QueryRunner(const Options& options)
    : limits_(options.limits), workers_(QueryProgramOn(options.lake, limits_)), semaphore_(options.limits.queries) {}

Answer QueryRunner::Run(QueryJob job, const Request& request) {
  job.most_rows = std::min(job.most_rows, limits_.result_rows);
  job.most_bytes = limits_.result_bytes;
  const Permit permit(semaphore_);
  std::unique_ptr<runs::Worker> worker;
  try {
    worker = workers_.Start(runs::MessageKind::kQuery, EncodeJob(job));
  } catch (const Error& error) {
    throw Refusal(429, "MLV_BUSY", error.message(), "Try again in a moment.");
  }
  Answer answer = Await(*worker, request);
  // What a worker still holds would count against the limit of the next query.
  if (runs::PrivateBytesOf(worker->id()) <= limits_.query_bytes / 4) workers_.Return(std::move(worker));
  return answer;
}

void QueryRunner::Close() {
  is_closed_ = true;
  semaphore_.Close();
}

std::optional<Refusal> QueryRunner::ReasonToStop(const Request& request, int64_t elapsed_ms) const {
  if (elapsed_ms > limits_.query_time.count()) {
    return Refusal(400, "MLV_QUERY_TIMEOUT",
                   fmt::format("the SQL took more than {} s", static_cast<double>(limits_.query_time.count()) / 1000),
                   "Run it with `mlv sql`, or start the server with a higher --query-timeout.");
  }
  if (is_closed_) return Refusal(Error(ErrorCode::kCancelled, "the server is stopping"));
  if (request.is_abandoned()) return Refusal(Error(ErrorCode::kCancelled, "the client has hung up"));
  return std::nullopt;
}

// After a refusal, the worker is killed with its object.
Answer QueryRunner::Await(runs::Worker& worker, const Request& request) const {
  Stopwatch stopwatch;
  std::optional<Refusal> stop;
  while (!worker.Wait(kWatchInterval)) {
    if (runs::PrivateBytesOf(worker.id()) > limits_.query_bytes) throw OutOfMemory(limits_.query_bytes);
    if (stop && stopwatch.ElapsedMillis() > kGraceMillis) throw Refusal(*stop);
    if (stop) continue;
    stop = ReasonToStop(request, stopwatch.ElapsedMillis());
    if (!stop) continue;
    worker.Signal(SIGINT);
    stopwatch = {};
  }
  std::optional<Answer> answer = DecodeAnswer(worker.messages());
  // Work that was done just in time is not reported as stopped.
  if (stop && (!answer || answer->response.status >= 400)) throw Refusal(*stop);
  if (!answer) throw RefusalWithoutAnswer(worker.exit().value_or(ProcessResult()));
  if (std::ssize(answer->response.body) > limits_.result_bytes + kAnswerMargin) throw AnswerIsTooLarge();
  return std::move(*answer);
}

}  // namespace mlv::server
