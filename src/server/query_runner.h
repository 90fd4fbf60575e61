#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "runs/workers.h"
#include "server/caller.h"
#include "server/options.h"
#include "server/query_job.h"
#include "server/replies.h"
#include "server/semaphore.h"

namespace mlv::server {

/// Returns the arguments that start this program on a lake, to which a command can be appended.
std::vector<std::string> ProgramOn(const lake::LakeOptions& lake);

/// The party that waits for a job: an HTTP request or an Operation.
class JobClient {
 public:
  virtual ~JobClient() = default;
  /// Returns a refusal if the job should be stopped. It is called every few milliseconds.
  virtual std::optional<Refusal> ReasonToStop() = 0;
  /// Receives the columns or a block of rows. While this call blocks, the job is held up too.
  virtual void Take(runs::ChildMessage& /*result*/) {}
};

/// Runs each job in a worker process and enforces the limits, so that no query can take the server down. Safe to share
/// between threads.
class QueryRunner {
 public:
  /// `note_change` is called after each job that may have written.
  QueryRunner(const Options& options, std::function<void()> note_change);

  /// Runs a job for an HTTP request. Throws a Refusal if the server is busy or a limit stops the job, whereas the job's
  /// own failure is returned as a response.
  Answer Run(QueryJob job, const Caller& caller, const Request& request);
  /// Runs a job for a client that already holds one of the compute slots, and enforces its own timeout.
  Answer Run(QueryJob job, const Caller& caller, JobClient& client);
  const Limits& limits() const { return limits_; }
  /// Each job that is computing holds one of these slots.
  Semaphore& compute_slots() { return compute_slots_; }
  /// A job that only waits for its client to fetch rows holds one of these slots in place of a compute slot.
  Semaphore& waiting_slots() { return waiting_slots_; }
  /// Stops the running jobs, and refuses all later ones.
  void Close();

 private:
  Answer RunInWorker(const QueryJob& job, JobClient& client);
  Answer Await(runs::Worker& worker, JobClient& client) const;

  Limits limits_;
  std::function<void()> note_change_;
  runs::WorkerPool workers_;
  Semaphore compute_slots_;
  Semaphore waiting_slots_;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace mlv::server
