#pragma once

#include <cstdint>

#include "base/clock.h"
#include "formats/progress.h"

namespace mlv::cli {

/// A progress bar on standard error, which is erased at the end. It appears only on a terminal, and not for quick work.
class ProgressBar {
 public:
  ProgressBar() = default;
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// Returns the callback that draws the bar, which must not outlive it. It is empty unless standard error is a
  /// terminal.
  formats::ProgressCallback Callback();

 private:
  void Show(const formats::Progress& progress);

  Stopwatch stopwatch_;
  /// When the bar was last drawn, by `stopwatch_`, or 0 if it has not been.
  int64_t drawn_at_millis_ = 0;
};

}  // namespace mlv::cli
