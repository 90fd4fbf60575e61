#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "runs/workers.h"
#include "server/options.h"
#include "server/query_job.h"
#include "server/replies.h"
#include "server/semaphore.h"

namespace mlv::server {

/// This program on a lake, up to its command.
std::vector<std::string> ProgramOn(const lake::LakeOptions& lake);

/// Runs each job in a worker and within the limits, so that no query can take the server down. Safe to
/// share between threads.
class QueryRunner {
 public:
  explicit QueryRunner(const Options& options);

  /// Throws a Refusal if the server is busy or a limit ends the job. The job's own failure is a response.
  Answer Run(QueryJob job, const Request& request);
  /// Stops the jobs that run, and refuses all others.
  void Close();

 private:
  std::optional<Refusal> ReasonToStop(const Request& request, int64_t elapsed_ms) const;
  Answer Await(runs::Worker& worker, const Request& request) const;

  Limits limits_;
  runs::WorkerPool workers_;
  Semaphore semaphore_;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace mlv::server
