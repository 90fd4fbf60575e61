// `mlv doctor`, which tests whether a lake's storage behaves as safe commits require.

#include <fmt/format.h>

#include <algorithm>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "base/uuid.h"
#include "cli/command_list.h"
#include "cli/interrupts.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "statements/session.h"
#include "storage/assumptions.h"

namespace mlv::cli {
namespace {

constexpr auto kDoctorFooter =
    R"(It works in a folder of its own below Files, which it deletes again. The report has no secrets.

Examples:
  mlv doctor
  mlv doctor --lake abfss://Analytics@onelake.dfs.fabric.microsoft.com/Sales.Lakehouse)";

constexpr auto kTrialScript = R"(
CREATE TABLE t AS SELECT 1 AS n;
CREATE MATERIALIZED LAKE VIEW v AS SELECT n FROM t;
INSERT INTO t VALUES (2);
REFRESH MATERIALIZED LAKE VIEW v;
SELECT assert_true(sum(n) = 3, 'the view has other rows than its query') FROM v;
DROP MATERIALIZED LAKE VIEW v)";

struct Finding {
  std::string_view claim;
  std::string result = "not tried";
  std::optional<int64_t> millis;
  std::string cause;

  bool holds() const { return result == "ok"; }
};

Finding TryAssumption(const storage::Assumption& assumption, const storage::Place& folder) {
  const Stopwatch stopwatch;
  try {
    assumption.test(folder);
    return {.claim = assumption.claim, .result = "ok", .millis = stopwatch.ElapsedMillis()};
  } catch (const std::exception&) {
    return {.claim = assumption.claim,
            .result = "FAILED",
            .millis = stopwatch.ElapsedMillis(),
            .cause = CurrentError().message()};
  }
}

std::vector<Finding> Examine(lake::Lake& lake, const storage::Place& scratch) {
  std::vector<storage::Assumption> assumptions = storage::AssumptionsOfStores();
  assumptions.push_back({"a view can be created, refreshed and dropped", [&](const storage::Place& folder) {
                           statements::NoOutput output;
                           statements::Session(lake.Neighbour(folder)).Run(kTrialScript, output);
                         }});
  std::vector<Finding> findings(assumptions.size());
  for (size_t index = 0; index < findings.size(); ++index) findings[index].claim = assumptions[index].claim;
  const auto try_one = [&](size_t index) {
    findings[index] = TryAssumption(assumptions[index], scratch.Child(std::to_string(index)));
  };
  try_one(0);
  if (!findings[0].holds()) return findings;
  ForEachInParallel(findings.size() - 1, scratch.parallelism(), [&](size_t index) { try_one(index + 1); });
  return findings;
}

/// Deletes the scratch folder and the parents that were created for it, since only a command that writes may create a
/// lake.
void DeleteScratch(const storage::Place& scratch, const storage::Place& existing) try {
  const CancellationScope uncancelled({});
  scratch.DeleteFolder();
  for (storage::Place folder = scratch.Parent(); folder != existing; folder = folder.Parent()) folder.Delete();
} catch (const Error& error) {
  ShowWarning(Printable(fmt::format("{} could not be deleted: {}", scratch.path(), error.message())));
}

storage::Place NearestExisting(storage::Place folder) {
  while (folder.IsLocal() && !folder.Exists()) folder = folder.Parent();
  return folder;
}

bool RunDoctor(const NoOptions& /*options*/, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenLake(invocation);
  const CancelOnInterrupt interruptible;
  const storage::Place scratch = lake::StateFolder(lake->root()).Child("doctor-" + NewUuid());
  const storage::Place existing = NearestExisting(scratch.Parent());
  const std::vector<Finding> findings = Examine(*lake, scratch);
  if (findings[0].holds() || scratch.IsLocal()) DeleteScratch(scratch, existing);
  std::vector<Row> rows;
  rows.reserve(findings.size());
  for (const Finding& finding : findings) {
    rows.push_back(
        {Value(finding.claim), Value(finding.result), NumberOrNull(finding.millis), TextOrNull(finding.cause)});
  }
  PrintListing(invocation.format, "assumption STRING, result STRING, ms BIGINT, cause STRING", rows);
  FlushResults();
  const bool is_safe = std::ranges::all_of(findings, &Finding::holds);
  ShowNote(
      Printable(fmt::format("mlv {}: {} {}", MLV_VERSION, lake->location(),
                            is_safe ? "did all that a lake needs" : "is not safe to write to until that is mended")));
  return is_safe;
}

}  // namespace

void AddDoctorCommand(CommandList& commands) {
  commands.Add("doctor", "Try whether the lake's store does all that safe commits need", kDoctorFooter, RunDoctor);
}

}  // namespace mlv::cli
