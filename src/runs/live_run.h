#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/clock.h"
#include "lake/fwd.h"
#include "runs/run_context.h"
#include "runs/run_marker.h"

namespace mlv::runs {

lake::Status StatusOfRun(const std::vector<lake::ViewResult>& views);

/// A run in progress in one lake, from its start until the ledger has it. Other processes can see its progress, and ask
/// for it to be cancelled. Safe to share between threads.
class LiveRun {
 public:
  LiveRun(RunContext& context, lake::Lake& lake, Registration registration, std::vector<lake::ObjectName> steps);
  /// This form also registers the run.
  LiveRun(RunContext& context, lake::Lake& lake, lake::RunOrigin origin, std::vector<lake::ObjectName> steps)
      : LiveRun(context, lake, Registration(context, lake, std::move(origin)), std::move(steps)) {}
  /// A run that was neither finished nor discarded keeps its marker, and the next run enters it in the ledger as dead.
  ~LiveRun() = default;
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;

  RunContext& context() const { return *context_; }

  /// Notes that these steps are being attempted a second time.
  void NoteRestart(const std::vector<lake::ObjectName>& steps);
  void NoteStart(const lake::ObjectName& step);
  void NoteEnd(const lake::ViewResult& step);
  /// Only the thread that finishes the run may call these two.
  void Warn(std::string warning) { run_.warnings.push_back(std::move(warning)); }
  void SetGitCommit(std::string commit) { run_.origin.git_commit = std::move(commit); }
  /// Writes the progress now, and not after the usual pause.
  void Publish();

  /// Enters the run in the ledger. The views are refreshed whether or not that works, so a failure is only a warning.
  lake::RunResult Finish(std::vector<lake::ViewResult> views);
  /// Ends a run that committed nothing and is of no interest to the ledger.
  void Discard();

 private:
  void SyncWithMarker(const std::stop_token& stop);

  RunContext* context_;
  lake::Lake* lake_;
  Registration registration_;
  lake::RunResult run_ = registration_.run;

  std::mutex mutex_;
  RunProgress progress_;
  bool has_changed_ = true;
  std::jthread sync_thread_;
};

}  // namespace mlv::runs
