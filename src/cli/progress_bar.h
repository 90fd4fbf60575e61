#pragma once

#include <cstdint>

#include "base/clock.h"
#include "formats/progress.h"

namespace mlv::cli {

/// One line on standard error, which is gone again at the end. It shows only on a terminal, and only for work that
/// lasts.
class ProgressBar {
 public:
  ProgressBar() = default;
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// Empty unless standard error is a terminal. It must not outlive the bar.
  formats::ProgressCallback Callback();

 private:
  void Show(const formats::Progress& progress);

  Stopwatch stopwatch_;
  /// 0 until the bar is first drawn.
  int64_t drawn_at_millis_ = 0;
};

}  // namespace mlv::cli
