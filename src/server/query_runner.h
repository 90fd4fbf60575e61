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

/// This program on a lake, up to its command.
std::vector<std::string> ProgramOn(const lake::LakeOptions& lake);

/// Whoever waits for a job.
class JobClient {
 public:
  virtual ~JobClient() = default;
  /// Asked every few milliseconds.
  virtual std::optional<Refusal> ReasonToStop() = 0;
  /// Takes the columns or a block of rows. While it waits for room, so does the job.
  virtual void Take(runs::ChildMessage& /*result*/) {}
};

/// Runs each job in a worker and within the limits, so that no query can take the server down. Safe to
/// share between threads.
class QueryRunner {
 public:
  /// `note_change` is called after each job that may have written.
  QueryRunner(const Options& options, std::function<void()> note_change);

  /// Throws a Refusal if the server is busy or a limit ends the job. The job's own failure is a response.
  Answer Run(QueryJob job, const Caller& caller, const Request& request);
  /// The same for a client that holds one of `places`, and keeps the time itself.
  Answer Run(QueryJob job, const Caller& caller, JobClient& client);
  const Limits& limits() const { return limits_; }
  /// One for each job that computes.
  Semaphore& places() { return places_; }
  /// One for each job that only waits for its client to fetch rows, and has therefore given up its place.
  Semaphore& waiting_places() { return waiting_places_; }
  /// Stops the jobs that run, and refuses all others.
  void Close();

 private:
  Answer RunInWorker(const QueryJob& job, JobClient& client);
  Answer Await(runs::Worker& worker, JobClient& client) const;

  Limits limits_;
  std::function<void()> note_change_;
  runs::WorkerPool workers_;
  Semaphore places_;
  Semaphore waiting_places_;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace mlv::server
