#pragma once

#include <string>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/uuid.h"
#include "lake/catalog.h"

namespace mlv::runs {

/// Everything that belongs to one run: its id, its clock, its pins with the cached changes of its sources, and its
/// cancellation. Make it a local variable on the thread that starts the run, since that thread's work belongs to the
/// run for as long as the context lives.
class RunContext {
 public:
  explicit RunContext(lake::Lake& lake, std::string id = NewUuid()) : id_(std::move(id)), pins_(lake) {}

  const std::string& id() const { return id_; }
  /// When the run started, which is what current_timestamp reads in all of its views.
  int64_t clock_micros() const { return clock_micros_; }
  int64_t ElapsedMillis() const { return stopwatch_.ElapsedMillis(); }
  /// The run's catalog. Each table stays at the version at which the run first saw it, until the run itself advances
  /// it.
  lake::Catalog& pins() { return pins_; }
  /// Stops the run's work and no other. Any thread may call it.
  void Cancel() { work_.Cancel(); }

 private:
  std::string id_;
  int64_t clock_micros_ = NowMicros();
  Stopwatch stopwatch_;
  CancellableWork work_;
  lake::Catalog pins_;
};

}  // namespace mlv::runs
