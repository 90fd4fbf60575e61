#include "cli/interrupts.h"

#include <semaphore.h>

#include "base/clock.h"

namespace mlv::cli {
namespace {

/// A further Ctrl-C this long after the first ends the process. An impatient double press does not.
constexpr int64_t kPatienceMillis = 2000;

// Posting a semaphore is one of the few things that a signal handler may do, so a thread does the rest.
sem_t interrupted;

void PostInterrupt(int /*signal*/) { sem_post(&interrupted); }

}  // namespace

CancelOnInterrupt::CancelOnInterrupt() {
  sem_init(&interrupted, 0, 0);
  watcher_ = std::thread([this] { Watch(); });
  struct sigaction action{};
  action.sa_handler = PostInterrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &previous_);
}

CancelOnInterrupt::~CancelOnInterrupt() {
  sigaction(SIGINT, &previous_, nullptr);
  finished_ = true;
  sem_post(&interrupted);
  watcher_.join();
}

void CancelOnInterrupt::Watch() {
  std::optional<Stopwatch> since_first;
  while (true) {
    if (sem_wait(&interrupted) != 0) continue;
    if (finished_) return;
    if (!since_first) since_first.emplace();
    if (since_first->ElapsedMillis() > kPatienceMillis) {
      std::signal(SIGINT, SIG_DFL);
      std::raise(SIGINT);
    }
    work_.Cancel();
  }
}

}  // namespace mlv::cli
