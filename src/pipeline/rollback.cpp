#include "pipeline/rollback.h"

#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "delta/log_files.h"
#include "ingest/folder/forgetting.h"
#include "lake/graph.h"
#include "lake/hashes.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/record.h"
#include "pipeline/finish.h"
#include "pipeline/together.h"
#include "runs/ledger.h"
#include "runs/run_commits.h"
#include "state/ingested_rows.h"
#include "state/ingested_undo.h"
#include "view/binding.h"
#include "view/history/frozen_rows.h"
#include "view/history/guards.h"
#include "write/locks.h"
#include "write/namespace.h"
#include "write/record_commit.h"
#include "write/undo.h"

namespace mlv::pipeline {
namespace {

[[noreturn]] void RefuseRollback(std::string_view subject, std::string_view cause, const std::string& hint) {
  throw Error({.code = ErrorCode::kCannotRollBack,
               .message = fmt::format("{} cannot be put back: {}", subject, cause),
               .hint = hint.empty() ? "Nothing was changed." : "Nothing was changed. " + hint});
}

[[noreturn]] void RefuseRollback(const lake::ObjectName& view, std::string_view cause, const std::string& hint = {}) {
  RefuseRollback(view.Quoted(), cause, hint);
}

[[noreturn]] void RefuseRedefined(const lake::ObjectName& view) {
  RefuseRollback(view, "it has been defined anew since", "Roll back the later runs first. `mlv runs` lists them.");
}

bool HaveSameMetadata(const delta::Snapshot& left, const delta::Snapshot& right) {
  return left.Property(lake::kDefinitionProperty) == right.Property(lake::kDefinitionProperty) &&
         left.metadata().description == right.metadata().description &&
         lake::DeclaredProperties(left.metadata().properties) == lake::DeclaredProperties(right.metadata().properties);
}

bool ReadsFiles(const lake::Object& view) { return view.definition && view.definition->files; }

bool TakesFlows(const lake::Object& view) { return view.definition && view.definition->takes_flows(); }

/// Removes from the record the copies of `read_files` that are no longer intact, so that the next refresh reads their
/// files again.
void ForgetMissingCopies(const lake::Object& view, lake::Record& record) {
  std::erase_if(record.ingested, [&](const auto& slot) {
    return !slot.first.empty() && !state::IsIntact(state::FolderOfIngested(view.place, slot.first), slot.second);
  });
}

/// Stages the undoing of one run.
class Undoer {
 public:
  Undoer(write::Publication& publication, const lake::RunResult& run)
      : publication_(publication), lake_(publication.lake()), catalog_(lake_), run_(run) {}

  Staged StageAll() {
    for (const write::PublicationStep& step : write::ReadUndo(lake_, run_.run_id) | std::views::reverse) {
      if (const auto* file = std::get_if<write::FileStep>(&step.action)) UndoFile(step.subject, *file);
      if (const auto* move = std::get_if<write::MoveStep>(&step.action)) UndoMove(step.subject, *move);
    }
    for (const lake::ViewResult& view : run_.views) {
      if (!view.is_task && view.status == lake::Status::kCompleted) UndoCommit(view);
    }
    // What is removed goes last, dependants first.
    staged_.order.insert(staged_.order.end(), removed_.rbegin(), removed_.rend());
    return std::move(staged_);
  }

  std::vector<std::string> notes;

 private:
  void UndoFile(const lake::ObjectName& plain_view, const write::FileStep& step) {
    const storage::Place file = lake_.root().Child(step.path);
    const std::optional<std::string> content = file.Read();
    if (content == step.before) return;
    if (file == lake::GitCommitFile(lake_.root())) {
      publication_.SetFile(file, step.before);
    } else if (content != step.after) {
      if (!plain_view.name.empty()) RefuseRedefined(plain_view);
      RefuseRollback(step.path, "it has changed since",
                     "Roll back the later runs first, or check out the commit that you want and apply that.");
    } else if (plain_view.name.empty()) {
      publication_.SetFile(file, step.before);
      notes.push_back((step.before ? "put back " : "removed ") + step.path);
    } else {
      if (!content) RefuseTakenName(plain_view);
      publication_.SetPlainView(plain_view, step.before);
      (step.before ? staged_.order : removed_).push_back(plain_view);
      notes.push_back(fmt::format("{} the view {}", step.before ? "put back" : "removed", plain_view.ToString()));
    }
  }

  void UndoMove(const lake::ObjectName& name, const write::MoveStep& step) {
    if (step.to.starts_with("Tables/")) {
      const lake::ObjectPtr view = catalog_.Find(name);
      if (!view) return;
      if (!view->snapshot ||
          (!step.definition_hash.empty() && step.definition_hash != lake::HashDefinition(*view->snapshot)))
        RefuseRedefined(name);
      Remove(*view);
      return;
    }
    const delta::SnapshotPtr removed = lake_.ReadLatest(lake_.root().Child(step.to));
    if (!removed) {
      const lake::ObjectPtr view = catalog_.Find(name);
      const bool is_back =
          view && view->snapshot && (step.table_id.empty() || write::TableIdOf(*view) == step.table_id);
      if (!is_back) RefuseRollback(name, "the copy that the run set aside is gone");
      return;
    }
    RefuseTakenName(name);
    publication_.BringBack(lake::MakeObject(lake_, name, removed), lake_.root().Child(step.from));
    staged_.order.push_back(name);
    notes.push_back("brought back the materialized view " + name.ToString());
  }

  void AddCommit(write::StagedCommit& commit, lake::ViewResult result) {
    publication_.Add(result.name, commit);
    staged_.order.push_back(result.name);
    staged_.results.push_back(std::move(result));
  }

  void RefuseTakenName(const lake::ObjectName& name) {
    if (catalog_.Find(name) || lake::ReadTask(lake_, name)) RefuseRollback(name, "something else has its name now");
  }

  void Remove(const lake::Object& view) {
    view.RequireKind(lake::ObjectKind::kMaterializedView);
    ingest::RequireNoSoleCopies(lake_, view, "the rollback");
    RequireNoLaterHistory(view);
    publication_.Remove(view);
    removed_.push_back(view.name);
    notes.push_back("removed the materialized view " + view.name.ToString());
  }

  /// Throws if removing the view would lose history. What the run itself took may go, but what later refreshes took may
  /// be the only copy.
  void RequireNoLaterHistory(const lake::Object& view) const {
    if (!view.definition || !view.definition->keeps_history()) return;
    const std::optional<lake::Record> record = lake::ReadRecord(*view.snapshot);
    if (record && record->run_id == run_.run_id) return;
    if (view.definition->freeze) {
      view::RequireFrozenRows(view, nullptr, lake_.engine(), NowMicros(), "the rollback");
    } else if (view::HasTakenRows(view)) {
      RefuseRollback(view.name, "it is a streaming table that has taken rows since", "To give those up, drop it.");
    }
  }

  /// A streaming table never gives up what it has taken, so only its definition goes back.
  void PutBackFlows(const lake::Object& view, const delta::Snapshot& before, const delta::Snapshot& after) {
    const std::string keeps =
        fmt::format("the streaming table {} keeps the rows that it has taken", view.name.ToString());
    if (HaveSameMetadata(before, after) || HaveSameMetadata(before, *view.snapshot)) {
      notes.push_back(keeps);
      return;
    }
    if (!HaveSameMetadata(after, *view.snapshot)) RefuseRedefined(view.name);
    std::optional<lake::Record> record = lake::ReadRecord(*view.snapshot);
    view::RequireIntactHistory(lake_, view, record);
    write::StagedCommit commit(lake_, view.place, view.snapshot);
    delta::Metadata metadata = view.snapshot->metadata();
    metadata.description = before.metadata().description;
    metadata.properties = before.metadata().properties;
    commit.transaction().SetMetadata(std::move(metadata));
    commit.transaction().SetOperation("SET TBLPROPERTIES", {{runs::kRunParameter, publication_.run_id()}});
    lake::ViewResult result{.name = view.name,
                            .policy = lake::Policy::kNone,
                            .reason = fmt::format("it is defined as it was at version {}", before.version()),
                            .started_micros = NowMicros(),
                            .message = "The definition was rolled back.",
                            .warnings = {keeps}};
    write::CarryRecordOver(std::move(record).value(), publication_.run_id(), result, commit);
    AddCommit(commit, std::move(result));
  }

  void UndoCommit(const lake::ViewResult& result) {
    const lake::ObjectPtr view = catalog_.Find(result.name);
    const std::optional<delta::Version> version = runs::FindCommitOfRun(catalog_, result.name, run_);
    if (!version) {
      if (!result.HasWritten()) return;
      if (view) RefuseRollback(result.name, "its log no longer has the run's commit");
      RefuseRollback(result.name, "it has been removed, dropped or renamed since",
                     "Bring it back first: with UNDROP, by renaming it, or by rolling back the run that removed it.");
    }
    try {
      const delta::Log log(view->place, lake_.database());
      const delta::SnapshotPtr after = log.AtVersion(*version);
      if (delta::StartsTable(delta::ReadCommit(view->place, *version).value_or(delta::Commit()).actions)) {
        if (!HaveSameMetadata(*after, *view->snapshot)) RefuseRedefined(view->name);
        Remove(*view);
        return;
      }
      const lake::ObjectPtr earlier = lake::MakeObject(lake_, view->name, log.AtVersion(*version - 1));
      TakesFlows(*view) && TakesFlows(*earlier) ? PutBackFlows(*view, *earlier->snapshot, *after)
                                                : PutBack(*view, *earlier, *after);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kDeltaVersionNotFound) throw;
      RefuseRollback(view->name, error.message(), error.details().hint);
    }
  }

  void PutBack(const lake::Object& view, const lake::Object& earlier, const delta::Snapshot& after) {
    const delta::Snapshot& before = *earlier.snapshot;
    const delta::Snapshot& now = *view.snapshot;
    const bool has_same_columns = lake::HashSchema(before.schema()) == lake::HashSchema(now.schema());
    if (has_same_columns && lake::HashFiles(before) == lake::HashFiles(now) && HaveSameMetadata(before, now)) return;
    if (TakesFlows(view)) RequireNoLaterHistory(view);
    view::RequireFrozenRows(view, plan::MakeScan(earlier.rows), lake_.engine(), NowMicros(), "the rollback");
    write::StagedCommit commit(lake_, view.place, view.snapshot);
    commit.transaction().Restore(before);
    if (!HaveSameMetadata(after, now)) {
      // Properties that were set after a mere refresh, such as that the view is sensitive, stay.
      const bool keeps_meaning = before.Property(lake::kDefinitionProperty) == now.Property(lake::kDefinitionProperty);
      if (!has_same_columns || !keeps_meaning || !HaveSameMetadata(before, after)) RefuseRedefined(view.name);
      commit.transaction().SetMetadata(now.metadata());
    }
    lake::ViewResult result{.name = view.name,
                            .policy = lake::Policy::kFull,
                            .reason = fmt::format("it is as it was at version {}", before.version()),
                            .started_micros = NowMicros(),
                            .message = "The view was rolled back."};
    commit.transaction().SetOperation(
        "RESTORE", {{"version", std::to_string(before.version())}, {runs::kRunParameter, publication_.run_id()}});
    std::optional<lake::Record> record = lake::ReadTrustedRecord(before, lake_.database());
    if (record && record->ingested.contains("")) {
      record = ReadsFiles(view) ? WithLatestIngested(view, *std::move(record), result)
                                : WithSavedIngested(view, *std::move(record), commit);
    }
    if (record) ForgetMissingCopies(view, *record);
    if (record) write::CarryRecordOver(*std::move(record), publication_.run_id(), result, commit);
    if (ReadsFiles(view) && !ReadsFiles(*lake::MakeObject(lake_, view.name, commit.transaction().Preview()))) {
      ingest::RequireNoSoleCopies(lake_, view, "the rollback");
      state::KeepIngestedForUndo(publication_, catalog_.Find(view.name));
    }
    AddCommit(commit, std::move(result));
  }

  // A view's ingested rows are never rolled back, because their files may be gone. If this returns no record to carry
  // over, the view goes on naming its latest one.
  static std::optional<lake::Record> WithLatestIngested(const lake::Object& view, lake::Record record,
                                                        lake::ViewResult& result) {
    const std::optional<lake::Record> latest = lake::ReadRecord(*view.snapshot);
    if (!latest || !latest->ingested.contains("")) return std::nullopt;
    if (latest->ingested.at("").list == record.ingested.at("").list) return record;
    record.ingested = latest->ingested;
    // This makes the next refresh rebuild the view.
    record.definition_hash.clear();
    result.warnings.push_back(
        fmt::format("{} keeps what it has taken from its files, and its next refresh brings those rows back; ALTER "
                    "MATERIALIZED LAKE VIEW ... FORGET FILES removes a file's rows for good",
                    view.name.ToString()));
    return record;
  }

  // Restores the ingested rows that the run set aside when it gave a view of files a definition without files.
  lake::Record WithSavedIngested(const lake::Object& view, lake::Record record, write::StagedCommit& commit) const {
    state::RestoreIngested(run_.run_id, view.name, record.ingested.at(""), commit);
    if (!state::IsIntact(state::FolderOfIngested(view.place), record.ingested.at("")))
      RefuseRollback(view.name, "what it had taken from its files is gone");
    return record;
  }

  write::Publication& publication_;
  lake::Lake& lake_;
  lake::Catalog catalog_;
  const lake::RunResult& run_;
  Staged staged_;
  std::vector<lake::ObjectName> removed_;
};

void RefuseExpired(const lake::RunResult& run) {
  if (!run.origin.IsDeployment() || run.started_micros > NowMicros() - (write::kDaysOfUndo * kMicrosPerDay)) return;
  throw Error({.code = ErrorCode::kCannotRollBack,
               .message = fmt::format("the run {} is over {} days old", run.run_id, write::kDaysOfUndo),
               .hint = "Check out the commit that you want, and apply that."});
}

std::vector<std::string> WarnOfBrokenReaders(lake::Lake& lake, const std::vector<lake::ObjectName>& changed) {
  lake::Catalog catalog(lake);
  const lake::Graph graph(catalog, {});
  std::set<lake::ObjectName> readers;
  for (const lake::ObjectName& name : changed) {
    if (graph.nodes().contains(name)) readers.merge(graph.Readers(name));
  }
  std::vector<std::string> warnings;
  for (const lake::ObjectName& reader : readers) {
    if (const std::optional<Error> fault = view::FindFault(catalog, *catalog.Get(reader)))
      warnings.push_back(fmt::format("{} is not valid now: {}", reader.ToString(), fault->message()));
  }
  return warnings;
}

}  // namespace

Rollback RollBack(lake::Lake& lake, std::string_view run_id) {
  lake.RequireExists();
  const auto only_one = write::LockDeployments(lake);
  write::FinishIntents(lake);
  runs::RunContext context(lake);
  runs::LiveRun run(context, lake, {.trigger = lake::RunTrigger::kRollback, .is_atomic = true}, {});
  Rollback rollback;
  std::vector<lake::ObjectName> changed;
  bool is_empty = true;
  try {
    const lake::RunResult earlier = runs::ReadRun(lake, run_id);
    RefuseExpired(earlier);
    rollback.run.views = PublishTogether(lake, run, [&](write::Publication& publication) {
      Undoer undoer(publication, earlier);
      Staged staged = undoer.StageAll();
      rollback.notes = undoer.notes;
      changed = staged.order;
      is_empty = publication.empty();
      return staged;
    });
  } catch (const Error&) {
    run.Discard();
    throw;
  }
  if (is_empty) {
    run.Discard();
    return {.notes = rollback.notes};
  }
  run.SetGitCommit(lake::GitCommitFile(lake.root()).Read().value_or(""));
  if (!FindObstacle(rollback.run.views)) {
    for (const std::string& warning : WarnOfBrokenReaders(lake, changed)) run.Warn(warning);
  }
  rollback.run = FinishRun(context.pins(), run, std::move(rollback.run.views));
  if (rollback.run.status != lake::Status::kCompleted) return {.run = rollback.run};
  return rollback;
}

}  // namespace mlv::pipeline
