#include "refresh/commit.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "engine/engine.h"
#include "lake/catalog.h"
#include "refresh/increment.h"
#include "refresh/result.h"
#include "runs/run_commits.h"
#include "state/clean_up.h"
#include "view/rejects.h"
#include "write/record_commit.h"

namespace mlv::refresh {
namespace {

/// Sets the operation name and parameters that DESCRIBE HISTORY shows for the commit.
void DescribeOperation(const RefreshPlan& plan, const lake::Record& record, delta::Transaction& transaction) {
  const char* defines = plan.view->snapshot ? "REPLACE MATERIALIZED LAKE VIEW" : "CREATE MATERIALIZED LAKE VIEW";
  delta::Properties parameters{{"policy", std::string(lake::PolicyName(plan.decision.policy()))},
                               {"reason", record.result.reason},
                               {runs::kRunParameter, record.run_id}};
  if (plan.AnySource(&source::Change::has_erasure) || (plan.record && plan.record->has_erased_inputs))
    parameters[delta::kErasureParameter] = "true";
  transaction.SetOperation(plan.new_definition ? defines : "REFRESH", std::move(parameters),
                           {{"numOutputRows", std::to_string(record.result.rows_inserted)}});
}

/// Remembers the tables that the last refresh read and this one does not, since old files may still hold their rows.
void NoteFormerSources(const lake::Record& earlier, lake::Record& record) {
  record.former_sources = earlier.former_sources;
  for (const lake::SourceVersion& source : earlier.sources) {
    const auto is_it = [&](const lake::SourceVersion& read) {
      return read.name == source.name || read.table_id == source.table_id;
    };
    if (std::ranges::none_of(record.sources, is_it)) record.former_sources[source.table_id] = earlier.base_version + 1;
  }
}

/// Deletes side state that the new record no longer names. The refresh has succeeded by now, so a failure only warns.
write::Warnings DeleteOldState(const lake::ObjectName& name, const delta::Snapshot& view, const lake::Record& earlier,
                               const lake::Record& record) try {
  if (lake::IsMarkedSensitive(view.metadata().properties)) view::FolderOfRejects(view.location()).DeleteFolder();
  state::CleanUp(view.location(), earlier, record);
  return {};
} catch (const Error& error) {
  return {fmt::format("{} could not be cleaned up: {}", name.ToString(), error.what())};
}

struct Committed {
  /// The view as it is after the commit.
  lake::ObjectPtr view;
  write::Warnings warnings;
};

/// `record` comes with what the earlier steps have found: the result, the rejected rows and how long the rows hold.
Committed CommitWithRecord(const RefreshPlan& plan, const StagedRows& rows, lake::Record record,
                           write::Committer& committer) {
  write::StagedCommit& commit = *rows.commit;
  const lake::ObjectName& name = plan.view->name;
  const lake::Record earlier = plan.record.value_or(lake::Record());
  record.run_id = committer.run_id();
  record.engine = commit.engine().Name();
  record.engine_version = commit.engine().FullVersion();
  record.definition_hash = plan.bound().definition_hash;
  record.clock_micros = plan.clock_micros;
  record.partials = rows.partials;
  source::RecordPositions(plan.inputs, record, commit);
  NoteFormerSources(earlier, record);

  commit.transaction().MarkTableRead();
  DescribeOperation(plan, record, commit.transaction());
  write::AttachRecord(record, commit);
  const delta::SnapshotPtr committed = committer.Add(name, commit);

  const auto clean_up = [name, committed, earlier, record = std::move(record)] {
    return DeleteOldState(name, *committed, earlier, record);
  };
  write::Warnings warnings = committer.Then(clean_up);
  const lake::Definition& definition = plan.bound().definition;
  const bool waits_for_flow = definition.takes_flows() && definition.flows.empty();
  if (committed->files().empty() && !waits_for_flow) warnings.push_back(name.ToString() + " is empty");
  Append(warnings, commit.warnings());
  return {.view = lake::MakeObject(commit.lake(), name, committed), .warnings = std::move(warnings)};
}

write::Warnings FinishSources(const RefreshPlan& plan, write::Committer& committer) {
  write::Warnings warnings;
  for (const source::SourcePtr& source : plan.inputs.sources) Append(warnings, source->Finish(committer));
  return warnings;
}

}  // namespace

lake::ViewResult Commit(lake::Catalog& catalog, const RefreshPlan& plan, const CheckedRows& checked,
                        write::Committer& committer) {
  const auto& [rows, quality, valid_until] = checked;
  lake::ViewResult result = ResultOfRows(plan, rows, quality);
  const Committed committed = CommitWithRecord(
      plan, rows, {.valid_until_micros = valid_until, .rejects = quality.rejects, .result = result}, committer);
  OfferChange(catalog, plan, rows.change, committed.view->snapshot);
  catalog.Advance(committed.view);
  Append(result.warnings, Concatenate(committed.warnings, FinishSources(plan, committer)));
  return result;
}

lake::ViewResult CommitPositions(lake::Catalog& catalog, const RefreshPlan& plan, write::Committer& committer) {
  lake::ViewResult result = ResultOfNoRefresh(plan);
  if (plan.AnySource(&source::Change::is_worth_recording)) {
    const lake::Record& last = plan.record.value();
    const StagedRows none{
        .commit = std::make_unique<write::StagedCommit>(catalog.lake(), plan.view->place, plan.view->snapshot),
        .partials = last.partials};
    const Committed committed = CommitWithRecord(
        plan, none, {.valid_until_micros = last.valid_until_micros, .rejects = last.rejects, .result = result},
        committer);
    catalog.Advance(committed.view);
    result.warnings = committed.warnings;
  }
  Append(result.warnings, FinishSources(plan, committer));
  return result;
}

}  // namespace mlv::refresh
