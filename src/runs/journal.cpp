#include "runs/journal.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/json.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "runs/child_channel.h"
#include "runs/ledger.h"

namespace mlv::runs {
namespace {

constexpr std::string_view kEntrySuffix = ".run";

storage::Place JournalFolder(const lake::Lake& lake) { return lake::StateFolder(lake.root()).Child("journal"); }

storage::Place EntryOf(const lake::Lake& lake, const lake::RunResult& run) {
  return JournalFolder(lake).Child(fmt::format("{}_{}{}", run.started_micros, run.run_id, kEntrySuffix));
}

std::vector<storage::Place> ListEntries(const lake::Lake& lake) {
  std::vector<storage::Place> files;
  for (const storage::Entry& entry : JournalFolder(lake).List()) {
    if (entry.name.ends_with(kEntrySuffix)) files.push_back(JournalFolder(lake).Child(entry.name));
  }
  return files;
}

lake::RunResult DecodeEntry(std::string_view text, std::string_view origin) {
  return Decode(text, origin, [](const Json& json) {
    lake::RunResult run{
        .run_id = TextAt(json, "id"),
        .origin = lake::RunOrigin{.trigger = lake::RunTrigger::kLag, .git_commit = TextAt(json, "commit")}};
    DecodeRunOutcome(TextAt(json, "outcome"), run);
    return run;
  });
}

/// A damaged entry is set aside, so that it does not hold up the others.
std::vector<lake::RunResult> ReadJournal(const std::vector<storage::Place>& files) {
  std::vector<lake::RunResult> runs;
  for (const storage::Place& file : files) {
    try {
      if (const std::optional<std::string> text = file.Read()) runs.push_back(DecodeEntry(*text, file.path()));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kInvalidFile || !file.RenameTo(file.InSameStore(file.path() + ".damaged"))) throw;
    }
  }
  return runs;
}

}  // namespace

void AddToJournal(const lake::Lake& lake, const lake::RunResult& run) {
  EntryOf(lake, run).Replace(
      Dump({{"id", run.run_id}, {"commit", run.origin.git_commit}, {"outcome", EncodeRunOutcome(run)}}));
}

bool IsInJournal(const lake::Lake& lake, const lake::RunResult& run) {
  return run.origin.trigger == lake::RunTrigger::kLag && EntryOf(lake, run).Exists();
}

void FlushJournal(lake::Lake& lake) {
  if (ListEntries(lake).empty()) return;
  const auto lock = lake::StateFolder(lake.root()).Child("journal.lock").Acquire();
  const std::vector<storage::Place> files = ListEntries(lake);
  if (files.empty()) return;
  const std::vector<lake::RunResult> runs = ReadJournal(files);
  // While this file is there, the ledger may have some of the runs already.
  const storage::Place mark = JournalFolder(lake).Child("entering");
  if (mark.Exists()) {
    for (const lake::RunResult& run : runs) CompleteRun(lake, run);
  } else {
    mark.Replace("yes");
    AppendRuns(lake, runs);
  }
  for (const storage::Place& file : files) file.Delete();
  mark.Delete();
}

}  // namespace mlv::runs
