#include "cli/progress_bar.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "cli/terminal.h"

namespace mlv::cli {
namespace {

constexpr int64_t kRedrawMillis = 100;
constexpr int64_t kBarColumns = 24;
constexpr size_t kProgressLineColumns = 42;

void DrawProgressLine(const std::string& text) {
  std::fputs(fmt::format("\r{:<{}}\r", text, kProgressLineColumns).c_str(), stderr);
}

}  // namespace

ProgressBar::~ProgressBar() {
  if (drawn_at_millis_ > 0) DrawProgressLine("");
}

formats::ProgressCallback ProgressBar::Callback() {
  if (!IsTerminal(stderr)) return {};
  return [this](const formats::Progress& progress) { Show(progress); };
}

void ProgressBar::Show(const formats::Progress& progress) {
  // A stage that cannot measure its progress may not report again, so its name is drawn at once.
  const bool is_last_word = progress.total == 0 && progress.stage == "writing";
  const int64_t now = stopwatch_.ElapsedMillis();
  if (now < drawn_at_millis_ + kRedrawMillis && !is_last_word) return;
  drawn_at_millis_ = std::max<int64_t>(now, 1);
  if (progress.total == 0) {
    DrawProgressLine(fmt::format("{}...", progress.stage));
    return;
  }
  const int64_t percent = std::min<int64_t>(progress.done * 100 / progress.total, 100);
  const std::string filled(static_cast<size_t>(percent * kBarColumns / 100), '#');
  DrawProgressLine(fmt::format("{:<8} [{:<{}}] {:>3}%", progress.stage, filled, kBarColumns, percent));
}

}  // namespace mlv::cli
