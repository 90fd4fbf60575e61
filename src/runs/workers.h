#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/process.h"
#include "base/work_folder.h"
#include "runs/child_channel.h"

// A server does its runs and queries in other processes, so that none can take it down. Those stay between jobs, with
// the snapshots, footers and small files that they have read.
namespace mlv::runs {

/// The command of this program that does jobs until its input ends.
inline constexpr const char* kWorkerCommand = "worker";

/// The server's end of one such process. For one thread at a time. The destructor kills it.
class Worker {
 public:
  /// Throws kExecution if it cannot be started.
  explicit Worker(ProcessRequest request);

  void Start(MessageKind kind, std::string_view job);
  /// True once the job has ended, or the process has.
  bool Wait(std::chrono::milliseconds timeout);

  /// What it has sent during this job.
  const std::vector<ChildMessage>& messages() const { return messages_; }
  /// Removes the columns and rows from those.
  std::vector<ChildMessage> TakeResults();
  /// Empty while it runs.
  const std::optional<ProcessResult>& exit() const { return exit_; }
  pid_t id() const { return process_->id(); }
  /// A worker that was signalled gets no other job, since the signal may arrive late.
  void Signal(int number);

 private:
  friend class WorkerPool;

  /// Its temporary folder, since a process that is killed cannot delete what it has spilled.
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
  /// Gives them a moment to end in order.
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

/// The memory that a process holds now, less what it shares with others.
int64_t PrivateBytesOf(pid_t process);

}  // namespace mlv::runs
