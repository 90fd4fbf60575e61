// The block `refresh`.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error_code.h"
#include "pipeline/run.h"
#include "runner/blocks.h"
#include "runner/outcome.h"
#include "runner/recompute.h"

namespace mlv::runner {
namespace {

struct RefreshRequest {
  pipeline::RunRequest run;
  std::string usual_outcome;
  std::map<lake::ObjectName, std::string> other_outcomes;
};

RefreshRequest ParseRefresh(const Block& block, const lake::Lake& lake) {
  const Lines words = SplitWords(block.header);
  const auto expect = std::ranges::find(words, "expect");
  if (words.end() - expect < 2) throw MalformedBlock("write 'refresh [SELECTOR...] expect OUTCOME'");
  RefreshRequest request{.usual_outcome = fmt::format("{}", fmt::join(expect + 1, words.end(), " "))};
  for (const std::string& word : std::span(words.begin() + 1, expect)) {
    if (word == "--full") {
      request.run.mode = refresh::Mode::kFull;
    } else if (word == "--incremental") {
      request.run.mode = refresh::Mode::kIncrementalOnly;
    } else {
      request.run.selectors.push_back(word);
    }
  }
  for (const std::string& line : block.body) {
    const Lines parts = SplitWords(line);
    request.other_outcomes[lake.ParseName(parts.at(0))] =
        fmt::format("{}", fmt::join(parts.begin() + 1, parts.end(), " "));
  }
  return request;
}

std::string SpellOutcome(const lake::ViewResult& view) {
  if (view.status == lake::Status::kSkipped) return "skipped";
  if (view.status != lake::Status::kCompleted)
    return fmt::format("failed {}", ErrorCodeName(view.error.value().code()));
  if (view.policy == lake::Policy::kNone) return "none";
  return view.policy.value() == lake::Policy::kFull ? "full" : "incremental";
}

std::string CheckView(const lake::ViewResult& view, const std::string& expected, lake::Lake& lake) {
  const std::string actual = SpellOutcome(view);
  const bool is_either = expected == "incremental or none" && (actual == "incremental" || actual == "none");
  if (actual != expected && !is_either) {
    return fmt::format("{}: expected {}, but got {}: {}", view.name.ToString(), expected, actual,
                       view.error ? view.error->Describe() : view.reason);
  }
  return view.status == lake::Status::kCompleted ? CompareWithRecompute(lake, view.name) : "";
}

std::string CheckRun(const Block& block, RefreshRequest request, lake::Lake& lake) {
  const lake::RunResult run = pipeline::Run(lake, request.run);
  if (run.views.empty()) return "the run had no views";
  Lines problems;
  Lines messages = run.warnings;
  for (const lake::ViewResult& view : run.views) {
    const auto other = request.other_outcomes.extract(view.name);
    problems.push_back(CheckView(view, other ? other.mapped() : request.usual_outcome, lake));
    messages.insert(messages.end(), view.warnings.begin(), view.warnings.end());
    if (view.error) messages.push_back(view.error->Describe());
  }
  for (const auto& [name, outcome] : request.other_outcomes)
    problems.push_back(name.ToString() + " was not in the run");
  problems.push_back(FindMissingText(block.expected, JoinLines(messages)));
  std::erase(problems, "");
  return JoinLines(problems);
}

}  // namespace

void RunRefresh(const Block& block, lake::Lake& lake, Report& report) {
  const RefreshRequest request = ParseRefresh(block, lake);
  try {
    report.Add(block.line, block.header, CheckRun(block, request, lake));
  } catch (const Error& error) {
    const bool is_expected = request.usual_outcome == fmt::format("error {}", ErrorCodeName(error.code()));
    report.Add(block.line, block.header,
               is_expected ? FindMissingText(block.expected, error.Describe()) : error.Describe());
  }
}

}  // namespace mlv::runner
