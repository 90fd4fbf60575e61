#pragma once

#include <string>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/uuid.h"
#include "lake/catalog.h"

namespace mlv::runs {

/// All that belongs to one run and to no other: its id, its clock, its pins with the changes that were read up to them,
/// and its cancellation. Make it on the thread that starts the run, as a local variable, since that thread's work is
/// the run's for as long as the context lives.
class RunContext {
 public:
  explicit RunContext(lake::Lake& lake, std::string id = NewUuid()) : id_(std::move(id)), pins_(lake) {}

  const std::string& id() const { return id_; }
  /// When the run started, which is what current_timestamp reads in all of its views.
  int64_t clock_micros() const { return clock_micros_; }
  int64_t ElapsedMillis() const { return stopwatch_.ElapsedMillis(); }
  /// Each table stays at the version at which the run first saw it, until the run itself moves it on.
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
