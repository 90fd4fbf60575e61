#include <fmt/format.h>

#include <array>
#include <utility>

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/output_file.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "cli/test_reports.h"
#include "cli/test_text.h"
#include "project/testing/run_tests.h"

namespace mlv::cli {
namespace {

constexpr auto kTestExamples =
    R"(Tests are in the project's tests/ folder. A selector chooses the unit tests of its views,
and the data tests that name them.

  TEST 'orders without an amount are dropped' OF silver.orders
  GIVEN bronze.orders (id, amount) VALUES (1, 10.00), (2, NULL)
  EXPECT ROWS (id, amount) VALUES (1, 10.00)
  EXPECT REJECTS (id) VALUES (2);

  TEST 'no amount is negative' AS SELECT * FROM silver.orders WHERE amount < 0;

Examples:
  mlv test --unit --junit results.xml
  mlv test +gold.sales --name refund)";

struct TestOptions {
  project::testing::TestChoice choice;
  std::optional<std::string> junit_file;
};

void PrintTestResult(const project::testing::TestResult& test) {
  constexpr std::array kLabels = {std::pair("pass ", Style::kGreen), std::pair("FAIL ", Style::kRed),
                                  std::pair("ERROR", Style::kRed), std::pair("skip ", Style::kYellow)};
  const auto& [label, style] = kLabels.at(static_cast<size_t>(test.verdict));
  WriteResults(fmt::format("{} {}  {}\n", Styled(label, style, stdout),
                           Styled(Printable(fmt::format("{}:{}", test.file, test.line)), Style::kDim, stdout),
                           Printable(test.name)));
  const std::string explanation = ExplainTest(test);
  for (const std::string_view line : Split(explanation, '\n')) {
    if (!line.empty()) WriteResults(fmt::format("      {}\n", line));
  }
  FlushResults();
}

void PrintTestsAsCsv(const project::testing::TestRun& run) {
  std::vector<Row> rows;
  rows.reserve(run.tests.size());
  for (const project::testing::TestResult& test : run.tests) {
    rows.push_back({Value(test.file), Value(static_cast<int64_t>(test.line)), Value(test.name),
                    Value(VerdictName(test.verdict)), TextOrNull(ExplainTest(test))});
  }
  PrintListing(Format::kCsv, "file STRING, line BIGINT, name STRING, status STRING, details STRING", rows);
}

bool TestProject(const TestOptions& options, const Invocation& invocation) {
  const CancelOnInterrupt interruptible;
  const project::testing::TestWatcher watcher{.on_result = [&](const project::testing::TestResult& test) {
    if (invocation.format == Format::kTable) PrintTestResult(test);
  }};
  const project::testing::TestRun run = RunTests(options.choice, invocation.place, invocation.database, watcher);
  if (invocation.format == Format::kJson) WriteResults(TestRunJson(run) + '\n');
  if (invocation.format == Format::kCsv) PrintTestsAsCsv(run);
  for (const Error& error : run.errors) ShowError(error);
  if (run.Count(project::testing::Verdict::kSkipped) > 0)
    ShowNote("the data tests were skipped, since the target has no lake yet");
  ShowNote(run.tests.empty() && run.errors.empty() ? "there are no tests to run; they go in tests/**/*.sql"
                                                   : CountVerdicts(run));
  if (options.junit_file) WriteFile(*options.junit_file, TestRunXml(run));
  return run.succeeded();
}

}  // namespace

void AddTestCommand(CommandList& commands) {
  auto [app, options] = commands.Add("test", "Run the project's unit tests and data tests", kTestExamples, TestProject);
  app.add_option("SELECTOR", options.choice.selectors, "By default every test")->type_name("");
  AddText(app, "--name", options.choice.name, "Only tests with this text in their name or path")->option_text("TEXT");
  CLI::Option* unit = app.add_flag("--unit", options.choice.only_unit, "Only unit tests, which need no lake");
  app.add_flag("--data", options.choice.only_data, "Only data tests, which query the target's lake")->excludes(unit);
  AddText(app, "--junit", options.junit_file, "Also write the results as JUnit XML")->option_text("FILE");
}

}  // namespace mlv::cli
