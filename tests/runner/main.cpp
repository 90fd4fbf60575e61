// Runs SQL test files. See docs/testing.md.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <thread>
#include <vector>

#include "runner/file_run.h"

namespace mlv::runner {
namespace {

using Paths = std::vector<std::filesystem::path>;

/// Largest first, so that the threads finish together.
Paths FindFiles(const Lines& arguments) {
  Paths files;
  for (const std::string& argument : arguments) {
    if (std::filesystem::is_regular_file(argument)) {
      files.emplace_back(argument);
      continue;
    }
    for (const auto& entry : std::filesystem::recursive_directory_iterator(argument)) {
      if (entry.path().extension() == ".test") files.push_back(entry.path());
    }
  }
  std::ranges::sort(files, std::greater(), [](const auto& file) { return std::filesystem::file_size(file); });
  return files;
}

size_t CountThreads() {
  const char* jobs = std::getenv("MLV_JOBS");
  return std::max<size_t>(jobs == nullptr ? std::thread::hardware_concurrency() : std::strtoul(jobs, nullptr, 10), 1);
}

bool RunFiles(const Paths& files, RunOptions options) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t passed = 0;
  size_t failed = 0;
  const auto work = [&] {
    for (size_t index = next++; index < files.size(); index = next++) {
      const Report report = RunFile(files[index], options);
      const std::scoped_lock lock(mutex);
      fmt::print("{}", report.text());
      std::fflush(stdout);
      passed += report.passed();
      failed += report.failed();
    }
  };
  std::vector<std::thread> threads(std::min(CountThreads(), files.size()));
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  fmt::print("{} passed, {} failed\n", passed, failed);
  return passed > 0 && failed == 0;
}

int RunCommandLine(Lines arguments) {
  const RunOptions options{.fill = std::erase(arguments, "--fill") > 0,
                           .interprets_all = std::erase(arguments, "--interpret") > 0,
                           .writes_by_duckdb = std::erase(arguments, "--write-by-duckdb") > 0};
  const bool has_other_option = std::ranges::any_of(arguments, [](const auto& text) { return text.starts_with('-'); });
  if (has_other_option || (options.fill && arguments.empty())) {
    fmt::print(stderr,
               "Usage: sql_file_tests [--interpret] [--write-by-duckdb] [FILE|FOLDER...]\n"
               "   or: sql_file_tests --fill FILE|FOLDER...\n");
    return 2;
  }
  if (arguments.empty()) arguments.emplace_back("tests/sql");
  ReportCrashes();
  return RunFiles(FindFiles(arguments), options) ? 0 : 1;
}

}  // namespace
}  // namespace mlv::runner

int main(int argc, char** argv) {
  try {
    return mlv::runner::RunCommandLine({argv + 1, argv + argc});
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "error: %s\n", exception.what());
    return 2;
  }
}
