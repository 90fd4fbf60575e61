#pragma once

#include <string>
#include <vector>

#include "lake/fwd.h"
#include "lake/run.h"

namespace mlv::lake {

/// An observer of every run on a lake, whatever started it. It is called on several threads, and must not throw.
class RunWatcher {
 public:
  virtual ~RunWatcher() = default;

  /// These two must not block. A step starts again when its run makes a second attempt.
  virtual void RunStarted(const Lake& lake, const RunResult& run) = 0;
  virtual void StepStarted(const Lake& lake, const RunResult& run, const ObjectName& step) = 0;
  /// This is also called for a run whose process died, and for a discarded run, which is given as cancelled and without
  /// views. Returns warnings.
  virtual std::vector<std::string> RunEnded(Lake& lake, const RunResult& run) = 0;
};

}  // namespace mlv::lake
