#include "project/apply.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/shortcut.h"
#include "pipeline/finish.h"
#include "pipeline/together.h"
#include "project/automation.h"
#include "project/git.h"
#include "refresh/refresh.h"
#include "refresh/result.h"
#include "state/ingested_undo.h"
#include "statements/declarations.h"
#include "view/column_changes.h"
#include "write/catalog_entries.h"
#include "write/locks.h"
#include "write/namespace.h"

namespace mlv::project {
namespace {

std::vector<lake::ObjectName> ViewsOfRun(const Plan& plan) {
  std::vector<lake::ObjectName> views;
  for (const Change& change : plan.changes) {
    if (change.kind == lake::ObjectKind::kMaterializedView && change.action != Action::kRemove)
      views.push_back(change.name);
  }
  return views;
}

/// Whether a refresh can rebuild a view whose definition is unchanged. A refresh neither updates descriptions nor drops
/// a column, so a view that needs either must be replaced.
bool RefreshSuffices(const lake::Object& old, const lake::Object& wanted) {
  return CompareDescription(old, wanted).empty() &&
         !view::LosesColumns(old.RequireSnapshot()->schema(), wanted.RequireSnapshot()->schema());
}

/// Adds a plan's changes to a publication. It reads the lake through the same catalog as the plan did.
class Stager {
 public:
  Stager(const Project& project, const Plan& plan, runs::LiveRun& run, write::Publication& publication,
         std::string commit)
      : project_(project),
        plan_(plan),
        catalog_(plan.draft->stored()),
        run_(run),
        publication_(publication),
        commit_(std::move(commit)) {}

  pipeline::Staged StageAll(const pipeline::Progress& progress) {
    pipeline::Staged staged;
    for (const Change& change : plan_.changes) {
      if (change.kind && change.kind != lake::ObjectKind::kTask) staged.order.push_back(change.name);
      StageWithoutRows(change);
    }
    publication_.SetFile(lake::GitCommitFile(catalog_.lake().root()),
                         commit_.empty() ? std::nullopt : std::optional(commit_));
    staged.results = RunSteps(plan_.graph.value(), ViewsOfRun(plan_), AlsoReportingTo(run_, progress),
                              [this](const lake::ObjectName& name) { return StageLakeView(views_.at(name)); });
    return staged;
  }

 private:
  struct ViewToStage {
    const Change* change = nullptr;
    /// The view as the project declares it. Null if the project does not declare it.
    lake::ObjectPtr wanted;
  };

  void StageWithoutRows(const Change& change) {
    const lake::ObjectName& name = change.name;
    if (!change.kind || change.kind == lake::ObjectKind::kTask) {
      StageAutomation(project_, plan_, change, publication_);
    } else if (change.action == Action::kRemove && change.kind == lake::ObjectKind::kPlainView) {
      publication_.SetPlainView(name, std::nullopt);
    } else if (change.action == Action::kRemove) {
      publication_.Remove(*catalog_.Get(name));
    } else if (change.kind == lake::ObjectKind::kTable) {
      StageTable(*plan_.draft->Get(name));
    } else if (change.kind == lake::ObjectKind::kPlainView) {
      const lake::ObjectPtr wanted = plan_.draft->Get(name);
      const lake::PlainView view{wanted->RequireDefinition(), wanted->comment, WithCommit(wanted->properties)};
      catalog_.Advance(publication_.SetPlainView(name, EncodePlainView(view)));
    } else {
      views_[name] = {&change, project_.declarations.contains(name) ? plan_.draft->Get(name) : nullptr};
    }
  }

  delta::Properties WithCommit(delta::Properties properties) const {
    if (!commit_.empty()) properties[lake::kCommitProperty] = commit_;
    return properties;
  }

  void StageTable(const lake::Object& wanted) {
    lake::Lake& lake = catalog_.lake();
    if (wanted.shortcut) {
      publication_.SetFile(lake::PlainViewFile(lake.root(), wanted.name),
                           lake::EncodeShortcut({*wanted.shortcut, wanted.comment}));
      catalog_.Advance(std::make_shared<const lake::Object>(wanted));
      return;
    }
    write::StagedCommit commit(lake, write::FolderForNewTable(lake, wanted.name), nullptr);
    commit.transaction().SetMetadata(wanted.snapshot->metadata());
    catalog_.Advance(MakeObject(lake, wanted.name, publication_.Add(wanted.name, commit)));
  }

  lake::ViewResult StageLakeView(const ViewToStage& view) {
    const Change& change = *view.change;
    const lake::ObjectPtr old = catalog_.Find(change.name);
    if (change.action == Action::kRebuild && old && (!view.wanted || RefreshSuffices(*old, *view.wanted))) {
      // Force a full refresh only where needed, since for a view of files it would read every file again.
      const bool must_force = refresh::ModeOf(old->properties) == refresh::Mode::kIncrementalOnly;
      return StageRefresh(catalog_, run_.context(), change.name,
                          must_force ? refresh::Mode::kFull : refresh::Mode::kAutomatic, publication_);
    }
    return refresh::TimeStep(change.name, [&] {
      const std::string reason = change.reasons.empty() ? "it is new" : fmt::to_string(fmt::join(change.reasons, ", "));
      const refresh::NewView declared = BindOverStaged(*view.wanted, old);
      if (!change.Builds()) return StageDescription(*old, declared, reason, publication_);
      if (!declared.bound.definition.files) state::KeepIngestedForUndo(publication_, old);
      refresh::RefreshPlan plan = PlanDefinition(catalog_, declared, run_.context().clock_micros());
      plan.decision.reasons = {{refresh::ReasonCode::kDeployed, reason}};
      return CarryOut(catalog_, std::move(plan), publication_);
    });
  }

  refresh::NewView BindOverStaged(const lake::Object& wanted, const lake::ObjectPtr& old) {
    const Declaration& declaration = project_.declarations.at(wanted.name);
    const auto& statement = std::get<ast::CreateLakeView>(declaration.statement.node);
    return declaration.InContext(catalog_, [&](statements::Context& context) {
      refresh::NewView view = declaration.DeclareView(context);
      view.properties = WithCommit(lake::DeclaredProperties(wanted.properties));
      statements::At(statements::PositionOfFiles(statement), [&] {
        refresh::OpenStoredInputs(catalog_, view, old);
        ReuseIngestedRows(catalog_, old, view);
        refresh::IngestFirstFiles(catalog_.lake(), view);
      });
      BindLakeView(context, statement, view);
      return view;
    });
  }

  const Project& project_;
  const Plan& plan_;
  lake::Catalog& catalog_;
  runs::LiveRun& run_;
  write::Publication& publication_;
  std::string commit_;
  std::map<lake::ObjectName, ViewToStage> views_;
};

void KeepWhatIsRemoved(Plan& plan) {
  std::erase_if(plan.changes, [&](const Change& change) {
    if (change.action != Action::kRemove) return false;
    plan.warnings.push_back(
        fmt::format("the {} {} is kept, though the project no longer declares it; --prune removes it",
                    change.KindName(), change.name.ToString()));
    return true;
  });
}

Plan PlanToApply(const Project& project, lake::Lake& lake, const ApplyOptions& options) {
  Plan plan = MakePlan(project, lake, options.prunes);
  if (!options.prunes) KeepWhatIsRemoved(plan);
  return plan;
}

/// The project's schemas that the lake lacks. Staging a view creates its schema's folder, which a failed apply must not
/// leave behind.
class NewSchemas {
 public:
  NewSchemas(const Project& project, lake::Lake& lake) : lake_(lake) {
    for (const std::string& schema : project.schemas) {
      if (!lake::SchemaExists(lake.root(), schema)) names_.push_back(schema);
    }
  }
  void Create() const {
    for (const std::string& schema : names_) write::CreateSchema(lake_, schema);
  }
  void DeleteIfEmpty() const {
    for (const std::string& schema : names_) lake::DeleteIfNoFiles(lake::SchemaFolder(lake_.root(), schema));
  }

 private:
  lake::Lake& lake_;
  std::vector<std::string> names_;
};

lake::RunResult CarryOutPlan(const Project& project, lake::Lake& lake, const ApplyOptions& options, Plan& plan) {
  const std::string commit = FindGitCommit(project.config.folder);
  const NewSchemas schemas(project, lake);
  const std::vector<lake::ObjectName> views = ViewsOfRun(plan);
  if (options.progress.run_started) options.progress.run_started(views);
  runs::RunContext context(lake);
  runs::LiveRun run(context, lake, {.trigger = lake::RunTrigger::kApply, .is_atomic = true, .git_commit = commit},
                    views);
  std::vector<lake::ViewResult> results;
  try {
    results = pipeline::PublishTogether(lake, run, [&](write::Publication& publication) {
      if (publication.keeps_others_out()) plan = PlanToApply(project, lake, options);
      if (!plan.errors.empty()) throw Error(plan.errors.front());
      return Stager(project, plan, run, publication, commit).StageAll(options.progress);
    });
  } catch (const Error&) {
    // If the publication was decided but not finished, the next writer finishes it and enters the run in the ledger.
    if (!write::HasUnfinishedPublication(lake)) run.Discard();
    schemas.DeleteIfEmpty();
    throw;
  }
  const bool is_refused = pipeline::FindObstacle(results).has_value();
  is_refused ? schemas.DeleteIfEmpty() : schemas.Create();
  for (lake::ViewResult& result : results) result.is_refused_edit = is_refused;
  return pipeline::FinishRun(context.pins(), run, std::move(results));
}

}  // namespace

Applied Apply(const Project& project, lake::Lake& lake, const ApplyOptions& options) {
  // Taking the lock makes the lake's folder, which a project with errors must not leave behind.
  Applied applied;
  if (!lake::IsLake(lake.root())) applied.plan = PlanToApply(project, lake, options);
  std::unique_ptr<storage::Lock> only_one;
  if (applied.plan.errors.empty()) {
    only_one = write::LockDeployments(lake);
    write::FinishIntents(lake);
    applied.plan = PlanToApply(project, lake, options);
  }
  if (options.planned) options.planned(applied.plan);
  if (!applied.plan.errors.empty()) return applied;
  if (!project.target.base_lake.empty()) lake.StoreBase(project.target.base_lake);
  if (applied.plan.changes.empty()) {
    NewSchemas(project, lake).Create();
    if (const std::string commit = FindGitCommit(project.config.folder); !commit.empty())
      lake::GitCommitFile(lake.root()).Replace(commit);
  } else {
    applied.run = CarryOutPlan(project, lake, options, applied.plan);
  }
  // Store the attachments in the lake, since the server's runs and other lakes do not read mlv.toml.
  if (!applied.run || applied.run->status == lake::Status::kCompleted) {
    for (const lake::Attachment& attachment : lake::UnstoredAttachments(lake)) write::StoreAttachment(lake, attachment);
  }
  return applied;
}

}  // namespace mlv::project
