#include "runs/workers.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "base/error.h"

namespace mlv::runs {

Worker::Worker(ProcessRequest request) {
  try {
    request.environment["TMPDIR"] = folder_.emplace().path().string();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): work that fits in memory needs no such folder
  }
  process_.emplace(request);
}

void Worker::Start(MessageKind kind, std::string_view job) {
  messages_.clear();
  process_->Send(FrameMessage(kind, job));
}

bool Worker::Wait(std::chrono::milliseconds timeout) {
  exit_ = process_->WaitForOutput(timeout);
  output_ += process_->TakeOutput();
  while (std::optional<ChildMessage> message = TakeMessage(output_)) messages_.push_back(*std::move(message));
  return exit_ || (!messages_.empty() && messages_.back().kind == MessageKind::kDone);
}

std::vector<ChildMessage> Worker::TakeResults() {
  std::vector<ChildMessage> results;
  for (ChildMessage& message : std::exchange(messages_, {})) {
    const bool is_result = message.kind == MessageKind::kColumns || message.kind == MessageKind::kRows;
    (is_result ? results : messages_).push_back(std::move(message));
  }
  return results;
}

void Worker::Signal(int number) {
  was_signalled_ = true;
  process_->Signal(number);
}

WorkerPool::WorkerPool(ProcessRequest request) : request_(std::move(request)) {
  // This is more than one read of the output can return, so nothing is lost.
  constexpr size_t kMostBytesBetweenLooks = size_t{16} << 20U;
  request_.arguments.emplace_back(kWorkerCommand);
  request_.is_interactive = true;
  request_.most_bytes = kMostBytesBetweenLooks;
}

WorkerPool::~WorkerPool() {
  constexpr std::chrono::seconds kPatience{5};
  for (const std::unique_ptr<Worker>& worker : idle_) worker->process_->EndInput();
  for (const std::unique_ptr<Worker>& worker : idle_) worker->process_->Wait(kPatience);
}

std::unique_ptr<Worker> WorkerPool::TakeIdle() {
  const std::scoped_lock lock(mutex_);
  while (!idle_.empty()) {
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    if (!worker->process_->Wait({})) return worker;
  }
  return nullptr;
}

std::unique_ptr<Worker> WorkerPool::Start(MessageKind kind, std::string_view job) {
  std::unique_ptr<Worker> worker = TakeIdle();
  if (!worker) worker = std::make_unique<Worker>(request_);
  worker->Start(kind, job);
  return worker;
}

void WorkerPool::Return(std::unique_ptr<Worker> worker) {
  // The server limits how many workers are busy at once, so that also bounds the idle ones.
  if (worker->exit_ || worker->was_signalled_ || worker->messages_.back().payload != kTakesMoreJobs) return;
  worker->messages_.clear();
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(worker));
}

int64_t PrivateBytesOf(pid_t process) {
  int64_t size = 0;
  int64_t resident = 0;
  int64_t shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> resident >> shared;
  return (resident - shared) * ::sysconf(_SC_PAGESIZE);
}

}  // namespace mlv::runs
