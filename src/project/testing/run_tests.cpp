#include "project/testing/run_tests.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <utility>

#include "base/append.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/error_code.h"
#include "base/text.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "project/testing/data_test.h"
#include "project/testing/outline.h"
#include "project/testing/unit_test.h"
#include "storage/temporary_folder.h"

namespace mlv::project::testing {
namespace {

/// The target's lake, or the error from opening it. The error is deferred, since unit tests need no lake.
class TargetLake {
 public:
  TargetLake(const Config& config, const Choice& place, const duck::DatabaseOptions& database) {
    try {
      lake_ = OpenLake(ChooseTarget(config, place), database);
      name_ = lake_->name();
      attachments_ = lake::ListAttachments(*lake_);
    } catch (const Error& error) {
      fault_ = error;
    }
  }

  const std::string& name() const { return name_; }
  const std::vector<lake::Attachment>& attachments() const { return attachments_; }
  bool is_absent() const {
    return !fault_ && !lake::IsLake(lake_->root()) && !(lake_->base() && lake::IsLake(*lake_->base()));
  }
  /// The lake, or null if it could not be opened.
  lake::Lake* get() const { return lake_.get(); }

  void Require() const {
    if (fault_) throw Error(*fault_);
    if (!is_absent()) return;
    throw Error({.code = ErrorCode::kLakeNotFound,
                 .message = "there is no lake at " + lake_->location(),
                 .hint = "Data tests read the target's lake, which `mlv apply` builds. --unit leaves them out."});
  }

 private:
  std::unique_ptr<lake::Lake> lake_;
  std::string name_;
  std::vector<lake::Attachment> attachments_;
  std::optional<Error> fault_;
};

/// Where to put the scratch lake: in TMPDIR if set, and otherwise in memory. On a disk, syncing and deleting the files
/// takes most of a test's time.
std::filesystem::path PlaceForScratch() {
  constexpr auto kMemory = "/dev/shm";
  if (const std::optional<std::string> chosen = FromEnvironment("TMPDIR")) return *chosen;
  return ::access(kMemory, W_OK | X_OK) == 0 ? kMemory : "/tmp";
}

/// Opens an empty lake that resolves names as the target's lake does.
std::unique_ptr<lake::Lake> OpenScratchLake(const storage::Place& folder, const std::string& name, Target target,
                                            duck::DatabaseOptions database) {
  // More threads would only wait for each other over a few rows.
  if (database.threads == 0) database.threads = 1;
  database.caches_footers = false;
  target.lake = folder.Child(lake::IsValidNamePart(name) ? name : "lake").path();
  return OpenLake(target, database);
}

/// Replaces the hint for an unknown lake name. The usual hint is to rename the lake, which is no use for a scratch
/// lake.
Error WithHintForProject(const Error& error) {
  if (error.code() != ErrorCode::kLakeNotFound) return error;
  ErrorDetails details = error.details();
  details.hint = fmt::format("Leave the lake out of the name, or make it the `lakehouse` or one of the `lakes` in {}.",
                             kConfigFile);
  return Error(std::move(details));
}

std::set<lake::ObjectName> SubjectsOf(const std::vector<Test>& tests) {
  std::set<lake::ObjectName> subjects;
  for (const Test& test : tests) subjects.insert(test.subjects.begin(), test.subjects.end());
  return subjects;
}

void KeepChosen(std::vector<Test>& tests, const TestChoice& choice, const lake::Lake& lake,
                const lake::Graph& outline) {
  const std::set<lake::ObjectName> selected = lake::SelectViews(lake, outline, choice.selectors);
  const std::string part = ToLower(choice.name.value_or(""));
  const auto has_part = [&](const std::string& text) { return ToLower(text).find(part) != std::string::npos; };
  std::erase_if(tests, [&](const Test& test) {
    const bool is_selected = choice.selectors.empty() || std::ranges::any_of(test.subjects, [&](const auto& name) {
                               return selected.contains(name);
                             });
    return !is_selected || (test.view ? choice.only_data : choice.only_unit) ||
           !(has_part(test.name) || has_part(test.file->path));
  });
}

bool NamesALake(const Choice& place) {
  return place.lake || place.target || std::getenv("MLV_LAKE") != nullptr || std::getenv("MLV_TARGET") != nullptr;
}

/// Runs each test through `judge`, which fills in its result or throws.
void RunEach(const std::vector<Test>& tests, const std::function<void(const Test&, TestResult&)>& judge,
             const TestWatcher& watcher, TestRun& run) {
  for (const Test& test : tests) {
    const Stopwatch stopwatch;
    TestResult result{
        .name = test.name, .file = test.file->path, .line = test.line(), .view = test.view, .zone = test.zone()};
    try {
      judge(test, result);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      result.errors.push_back(test.Locate(error));
    }
    if (test.view) std::ranges::transform(result.errors, result.errors.begin(), WithHintForProject);
    if (!result.mismatches.empty()) result.verdict = Verdict::kFailed;
    if (!result.errors.empty()) result.verdict = Verdict::kError;
    result.duration_ms = stopwatch.ElapsedMillis();
    watcher.on_result(run.tests.emplace_back(std::move(result)));
  }
}

void RunDataTests(const std::vector<Test>& tests, const TargetLake& lake, bool may_skip, const TestWatcher& watcher,
                  TestRun& run) {
  std::optional<lake::Catalog> catalog;
  const auto judge = [&](const Test& test, TestResult& result) {
    if (may_skip && lake.is_absent()) {
      result.verdict = Verdict::kSkipped;
      return;
    }
    lake.Require();
    RunDataTest(test, catalog ? *catalog : catalog.emplace(*lake.get()), result);
  };
  RunEach(tests, judge, watcher, run);
}

}  // namespace

TestRun RunTests(const TestChoice& choice, const Choice& place, const duck::DatabaseOptions& database,
                 const TestWatcher& watcher) {
  const Stopwatch stopwatch;
  const Config config = RequireConfig();
  Target target = ChooseTargetWithoutLake(config, place);
  const TargetLake lake(config, place, database);
  Append(target.attachments, lake.attachments());
  const storage::TemporaryFolder folder(PlaceForScratch());
  const std::unique_ptr<lake::Lake> scratch = OpenScratchLake(folder.place(), lake.name(), target, database);

  const Project project = ReadProject(config, target, *scratch, lake.get());
  TestRun run{.errors = project.errors};
  std::vector<Test> tests = ReadTests(project, *scratch, run.errors);
  std::ranges::transform(run.errors, run.errors.begin(), WithHintForProject);
  std::set<lake::ObjectName> names = SubjectsOf(tests);
  names.insert(project.unreadable.begin(), project.unreadable.end());
  const lake::Graph outline = OutlineOf(project, *scratch, names);
  KeepChosen(tests, choice, *scratch, outline);
  if (tests.empty() && run.errors.empty() && (choice.name || !choice.selectors.empty()))
    throw Error(ErrorCode::kSelectedNotFound, "no test matches the selectors and options");

  std::vector<Test> unit_tests;
  std::vector<Test> data_tests;
  for (Test& test : tests) (test.view ? unit_tests : data_tests).push_back(std::move(test));
  UnitTestContext context{.project = project, .outline = outline, .scratch = *scratch};
  RunEach(unit_tests, [&](const Test& test, TestResult& result) { RunUnitTest(test, context, result); }, watcher, run);
  // A fresh clone has no lake, so its data tests are skipped. But a missing lake is an error if the user named one, or
  // if there are no unit tests either.
  RunDataTests(data_tests, lake, !unit_tests.empty() && !NamesALake(place), watcher, run);
  run.duration_ms = stopwatch.ElapsedMillis();
  return run;
}

}  // namespace mlv::project::testing
