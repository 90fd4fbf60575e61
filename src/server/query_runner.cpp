#include "server/query_runner.h"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "base/clock.h"
#include "base/work_folder.h"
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

Refusal RefusalWithoutAnswer(const ProcessResult& result) {
  if (result.signal == 0 && result.exit_status == 0) {
    return Refusal(Error({.code = ErrorCode::kLimitExceeded,
                          .message = "the answer is too large",
                          .hint = "Ask for less, or start the server with a higher --max-result."}));
  }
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

int64_t PrivateBytesOf(pid_t process) {
  int64_t size = 0;
  int64_t resident = 0;
  int64_t shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> resident >> shared;
  return (resident - shared) * ::sysconf(_SC_PAGESIZE);
}

QueryRunner::QueryRunner(const Options& options) : limits_(options.limits), semaphore_(options.limits.queries) {
  // The engine's limit makes it spill in good time. It does not count all that a query allocates, so Await watches too.
  lake::LakeOptions lake = options.lake;
  lake.database.memory_limit = fmt::format("{}KB", (limits_.query_bytes / 1000 * 2 / 3) + 1);
  arguments_ = ProgramOn(lake);
  // A request's limits cannot hold on a cluster, and Spark would take most of its time to start.
  arguments_.emplace_back("--engine=embedded");
  arguments_.emplace_back(kAnswerCommand);
}

Response QueryRunner::Run(QueryJob job, const Request& request) {
  job.most_rows = std::min(job.most_rows, limits_.result_rows);
  job.most_bytes = limits_.result_bytes;
  const Permit permit(semaphore_);
  // A job that is killed cannot delete what it has spilled.
  const WorkFolder spill;
  std::optional<Process> process;
  try {
    process.emplace(ProcessRequest{.arguments = arguments_,
                                   .environment = {{"TMPDIR", spill.path().string()}},
                                   .input = EncodeJob(job),
                                   .most_bytes = static_cast<size_t>(limits_.result_bytes + kAnswerMargin)});
  } catch (const Error& error) {
    throw Refusal(429, "MLV_BUSY", error.message(), "Try again in a moment.");
  }
  return Await(*process, request);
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

// A process that still runs after a refusal is killed with its object.
Response QueryRunner::Await(Process& process, const Request& request) const {
  Stopwatch stopwatch;
  std::optional<Refusal> stop;
  std::optional<ProcessResult> result;
  while (!(result = process.Wait(kWatchInterval))) {
    if (PrivateBytesOf(process.id()) > limits_.query_bytes) throw OutOfMemory(limits_.query_bytes);
    if (stop && stopwatch.ElapsedMillis() > kGraceMillis) throw Refusal(*stop);
    if (stop) continue;
    stop = ReasonToStop(request, stopwatch.ElapsedMillis());
    if (!stop) continue;
    process.Signal(SIGINT);
    stopwatch = {};
  }
  std::optional<Response> answer = DecodeAnswer(result->output);
  // Work that was done just in time is not reported as stopped.
  if (stop && (!answer || answer->status >= 400)) throw Refusal(*stop);
  if (!answer) throw RefusalWithoutAnswer(*result);
  return std::move(*answer);
}

}  // namespace mlv::server
