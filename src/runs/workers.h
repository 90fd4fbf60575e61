#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/process.h"
#include "base/work_folder.h"
#include "runs/child_channel.h"

// A server does its runs and queries in worker processes, so that none can take it down. Workers stay alive between
// jobs, and keep the snapshots, footers and small files that they have read.
namespace mlv::runs {

/// The command of this program that does jobs until its input ends.
inline constexpr const char* kWorkerCommand = "worker";

/// The server's handle on one worker process, for one thread at a time. The destructor kills the process.
class Worker {
 public:
  /// Starts the process. Throws kExecution if it cannot.
  explicit Worker(ProcessRequest request);

  void Start(MessageKind kind, std::string_view job);
  /// Collects messages for up to `timeout`. Returns true once the job or the process has ended.
  bool Wait(std::chrono::milliseconds timeout);

  /// The messages that the worker has sent during this job.
  const std::vector<ChildMessage>& messages() const { return messages_; }
  /// Removes the kColumns and kRows messages from messages(), and returns them.
  std::vector<ChildMessage> TakeResults();
  /// How the process ended. Unset while it runs.
  const std::optional<ProcessResult>& exit() const { return exit_; }
  pid_t id() const { return process_->id(); }
  /// Sends a signal. The worker then gets no other job, since the signal may arrive late.
  void Signal(int number);

 private:
  friend class WorkerPool;

  /// The worker's temporary folder. The server owns it, since a killed process cannot delete what it has spilled.
  std::optional<WorkFolder> folder_;
  std::optional<Process> process_;
  std::string output_;
  std::vector<ChildMessage> messages_;
  std::optional<ProcessResult> exit_;
  bool was_signalled_ = false;
};

/// The workers that have no job. Safe to share between threads.
class WorkerPool {
 public:
  /// `request` has the program and its options, without the command.
  explicit WorkerPool(ProcessRequest request);
  /// Closes the workers' input, and gives them a moment to end cleanly.
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  /// Starts the job on the worker that was last busy, or on a new one.
  std::unique_ptr<Worker> Start(MessageKind kind, std::string_view job);
  /// Keeps a worker whose job has ended, if it can take another.
  void Return(std::unique_ptr<Worker> worker);

 private:
  std::unique_ptr<Worker> TakeIdle();

  ProcessRequest request_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

/// Returns the resident memory of a process, less what it shares with others.
int64_t PrivateBytesOf(pid_t process);

}  // namespace mlv::runs
