#include "runner/file_run.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iterator>

#include "base/work_folder.h"
#include "runner/blocks.h"
#include "runner/thresholds.h"

namespace mlv::runner {
namespace {

constexpr std::string_view kAgainAfter = "# again after: ";

thread_local std::string crash_message = "a thread that the engine started crashed\n";

void ShowCrash(int signal) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, crash_message.data(), crash_message.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void RunBlock(const Block& block, lake::Lake& lake, statements::Session& session, Report& report) {
  const std::string kind = block.header.substr(0, block.header.find(' '));
  if (kind == "statement") {
    RunStatement(block, lake, session, report);
  } else if (kind == "query") {
    RunQuery(block, session, report);
  } else if (kind == "expressions") {
    RunExpressions(block, session, report);
  } else if (kind == "refresh") {
    RunRefresh(block, lake, report);
  } else {
    throw MalformedBlock("a block starts with statement, query, expressions or refresh");
  }
}

/// A `thresholds` block holds for the whole file, so it is taken out before the others run.
Thresholds TakeThresholds(std::vector<Block>& blocks, Report& report) {
  const auto found = std::ranges::find(blocks, "thresholds", &Block::header);
  if (found == blocks.end()) return {};
  const Block block = std::move(*found);
  blocks.erase(found);
  try {
    return ParseThresholds(block);
  } catch (const std::exception& exception) {
    report.Add(block.line, block.header, exception.what());
    return {};
  }
}

/// No result may depend on a cache. So a quarter of its files, chosen by their random names, are deleted, cut short or
/// have a byte changed before each refresh.
void DamageSome(const std::filesystem::path& cache) {
  namespace fs = std::filesystem;
  if (!fs::exists(cache)) return;
  for (const fs::path& path : std::vector<fs::path>(fs::recursive_directory_iterator(cache), {})) {
    if (!fs::is_regular_file(path) || fs::file_size(path) == 0) continue;
    const size_t chance = fs::hash_value(path);
    const size_t offset = chance / 16 % fs::file_size(path);
    if (chance % 16 == 0) fs::remove(path);
    if (chance % 16 == 1) fs::resize_file(path, offset);
    if (chance % 16 == 2 || chance % 16 == 3)
      std::fstream(path).seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(chance >> 32U));
  }
}

Report RunLines(const std::filesystem::path& file, const Lines& lines, RunOptions options) {
  const WorkFolder folder;
  std::filesystem::create_directories(folder.path() / "lake");
  Report report(file);
  std::vector<Block> blocks = SplitBlocks(lines);
  Thresholds thresholds = TakeThresholds(blocks, report);
  if (options.writes_by_duckdb) thresholds.interpreted_write_rows = 0;
  const std::filesystem::path indexes = folder.path() / "indexes";
  lake::Lake lake(
      {.location = folder.path() / "lake",
       .database = {
           .threads = 2, .interprets_all = options.interprets_all, .index_folder = indexes, .thresholds = thresholds}});
  statements::Session session(lake);
  if (blocks.empty()) report.Add(1, "", "the file is unreadable, or has no tests");
  for (const Block& block : blocks) {
    crash_message = fmt::format("{}:{}: crashed\n", file.string(), block.line);
    try {
      if (block.header.starts_with("refresh")) DamageSome(indexes);
      RunBlock(block, lake, session, report);
    } catch (const std::exception& exception) {
      report.Add(block.line, block.header, exception.what());
    }
  }
  return report;
}

bool IsRecordedFromSpark(const std::filesystem::path& file) {
  return std::filesystem::canonical(file).string().find("/tests/sql/spark/") != std::string::npos;
}

}  // namespace

Report RunFile(const std::filesystem::path& file, RunOptions options) {
  std::ifstream stream(file, std::ios::binary);
  const Lines lines = SplitLines(std::string(std::istreambuf_iterator<char>(stream), {}));
  Report report = RunLines(file, lines, options);
  if (report.failed() == 0 && !lines.empty() && lines[0].starts_with(kAgainAfter)) {
    // The statement takes the place of two comment lines, so that line numbers stay.
    Lines again = lines;
    again[0] = "statement ok";
    again.at(1) = lines[0].substr(kAgainAfter.size());
    return RunLines(file, again, options);
  }
  if (!options.fill || report.failed() == 0) return report;
  if (IsRecordedFromSpark(file)) {
    report.Add(1, "--fill", "the results of this file come from Spark; use ./dev record");
    return report;
  }
  const Lines corrected = report.Corrected(lines);
  if (corrected == lines) return report;
  std::ofstream(file, std::ios::binary) << JoinLines(corrected);
  fmt::print("filled in {}; review it\n", file.string());
  return RunLines(file, corrected, options);
}

void ReportCrashes() {
  for (const int signal : {SIGSEGV, SIGABRT, SIGFPE, SIGBUS, SIGILL}) std::signal(signal, ShowCrash);
}

}  // namespace mlv::runner
