#include "project/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "ingest/folder/forgetting.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/shortcut.h"
#include "project/automation.h"
#include "view/binding.h"
#include "view/history/guards.h"
#include "write/intent_log.h"

namespace mlv::project {
namespace {

/// Returns the object's columns, or none for a plain view that is not valid.
Schema ColumnsIn(lake::Catalog& catalog, const lake::Object& object) {
  if (object.snapshot) return object.snapshot->schema();
  try {
    return view::ColumnsOfPlainView(catalog, object.name);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return {};
  }
}

auto PlaceOfError(const Error& error) {
  const Location place = error.details().location.value_or(Location());
  return std::tuple(place.origin, place.line, place.column);
}

/// Returns a warning if some files that the base lake's view has ingested are gone, since a development target that
/// builds the view itself must read them again.
std::vector<std::string> WarnOfLostFiles(lake::Lake& lake, const lake::Object& borrowed) {
  std::vector<state::IngestedFile> lost;
  try {
    lost = ingest::FindSoleCopies(lake, borrowed);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return {fmt::format("{} must read its files again: {}", borrowed.name.ToString(), error.what())};
  }
  if (lost.empty()) return {};
  return {
      fmt::format("{} must read its files again, so it will lack the rows of {} that it no longer finds, such as {}",
                  borrowed.name.ToString(), Counted(std::ssize(lost), "file"), lost.front().path)};
}

class Planner {
 public:
  Planner(const Project& project, Plan& plan) : project_(project), plan_(plan), draft_(*plan.draft) {}

  void CompareAll() {
    for (const auto& [name, declaration] : project_.declarations) NoteIfBroken(declaration);
    for (const lake::ObjectPtr& stored : draft_.stored().List()) {
      if (draft_.IsRemoved(*stored)) {
        removed_.insert(stored->name);
      } else if (draft_.IsDisowned(*stored)) {
        plan_.warnings.push_back(
            fmt::format("the project no longer declares {}, which stays because it has history; to give that up, drop "
                        "it with `mlv sql`",
                        stored->name.ToString()));
      }
    }
    if (!draft_.keeps_removed()) changed_ = removed_;
    for (const lake::ObjectName& name : InOrder()) {
      const lake::ObjectPtr object = draft_.Find(name);
      project_.declarations.contains(name) ? CompareDeclared(*object) : CheckUndeclared(*object);
    }
    Append(plan_.changes, broken_);
  }

  /// Adds the removals, with each view before its sources.
  void AddRemovals() {
    if (removed_.empty()) return;
    const lake::Graph graph(draft_.stored(), {});
    for (const lake::ObjectName& name : graph.InDependencyOrder(removed_) | std::views::reverse)
      plan_.changes.push_back({Action::kRemove, name, graph.Get(name).kind, {"the project no longer declares it"}});
  }

 private:
  /// The draft's valid tables and views, in dependency order. Also sets the plan's graph.
  std::vector<lake::ObjectName> InOrder() {
    std::set<lake::ObjectName> names;
    for (const lake::ObjectPtr& object : draft_.List()) names.insert(object->name);
    try {
      lake::Graph graph(draft_, draft_.TasksAfter(), lake::Extent::kUpstream);
      std::set<lake::ObjectName> all = names;
      for (const lake::Task& task : draft_.tasks()) all.insert(task.name);
      std::vector<lake::ObjectName> order = graph.InDependencyOrder(all);
      std::erase_if(order, [&](const lake::ObjectName& name) { return !names.contains(name); });
      plan_.graph = std::move(graph);
      return order;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCycle) throw;
      plan_.errors.push_back(error);
      return draft_.order();
    }
  }

  void NoteIfBroken(const Declaration& declaration) {
    if (declaration.kind == lake::ObjectKind::kTask || draft_.Bind(declaration.name)) return;
    if (!draft_.stored().FindReadable(declaration.name)) return;
    const Error* error = draft_.ErrorOf(declaration.name);
    broken_.push_back({Action::kBreak,
                       declaration.name,
                       declaration.kind,
                       {error != nullptr ? error->message() : "it reads a view that has an error"}});
  }

  static std::vector<lake::ObjectName> SourcesAmong(const lake::Object& view, const std::set<lake::ObjectName>& names) {
    std::vector<lake::ObjectName> sources =
        view.definition ? view.definition->sources : std::vector<lake::ObjectName>();
    std::erase_if(sources, [&](const lake::ObjectName& source) { return !names.contains(source); });
    return sources;
  }

  void Add(Change change) {
    if (change.action != Action::kDescribe) changed_.insert(change.name);
    own_.insert(change.name);
    const lake::ObjectPtr wanted = draft_.Find(change.name);
    change.is_streaming = wanted && wanted->definition && wanted->definition->is_streaming;
    plan_.changes.push_back(std::move(change));
  }

  void CompareDeclared(const lake::Object& wanted) {
    const lake::ObjectPtr own = draft_.stored().Find(wanted.name);
    const lake::ObjectPtr stored = draft_.stored().FindReadable(wanted.name);
    if (own) own_.insert(wanted.name);
    if (!stored || stored->kind != wanted.kind) {
      Add({.action = Action::kAdd, .name = wanted.name, .kind = wanted.kind});
    } else if (wanted.kind == lake::ObjectKind::kTable) {
      WarnOfOtherLocation(*stored);
      WarnOfOtherColumns(*stored);
    } else if (std::optional<Change> change = CompareView(*stored, wanted, own != nullptr)) {
      if (change->Builds() && !own) Append(plan_.warnings, WarnOfLostFiles(draft_.lake(), *stored));
      if (change->Builds() && !own && view::HasHistory(*stored))
        plan_.warnings.push_back(wanted.name.ToString() +
                                 " starts here without the history that it has in the base lake");
      Add(std::move(*change));
    } else {
      ++plan_.unchanged;
      plan_.borrowed += own ? 0 : 1;
    }
  }

  std::optional<Change> CompareView(const lake::Object& stored, const lake::Object& wanted, bool is_own) {
    Change change{Action::kAlter, wanted.name, wanted.kind, CompareMeaning(stored, wanted)};
    if (change.reasons.empty() && RespellsColumns(stored, wanted))
      change.reasons = {"the letter case of its columns changed"};
    // A view in the base lake cannot be borrowed once this lake has its own copy of one of its sources.
    const std::vector<lake::ObjectName> sources = SourcesAmong(wanted, is_own ? changed_ : own_);
    const bool has_other_columns =
        stored.snapshot && !HaveSameColumns(stored.snapshot->schema(), wanted.snapshot->schema());
    if (change.reasons.empty() && (!sources.empty() || has_other_columns)) {
      change.action = Action::kRebuild;
      change.reasons = {sources.empty() ? "its query gives other columns now" : "it reads " + JoinNames(sources)};
    }
    if (change.action == Action::kRebuild && wanted.kind == lake::ObjectKind::kPlainView) {
      // A plain view has no rows to rebuild, but the views that read it do.
      if (!SourcesAmong(wanted, changed_).empty()) changed_.insert(wanted.name);
      own_.insert(wanted.name);
      change.reasons.clear();
    }
    if (!change.reasons.empty()) {
      change.columns = CompareColumns(ColumnsIn(draft_.stored(), stored), ColumnsIn(draft_, wanted));
      return change;
    }
    change = {Action::kDescribe, wanted.name, wanted.kind, CompareDescription(stored, wanted)};
    return is_own && !change.reasons.empty() ? std::optional(change) : std::nullopt;
  }

  bool RespellsColumns(const lake::Object& stored, const lake::Object& wanted) {
    if (stored.RequireDefinition().query == wanted.RequireDefinition().query) return false;
    const Schema before = ColumnsIn(draft_.stored(), stored);
    const Schema after = ColumnsIn(draft_, wanted);
    const auto is_alike = [](const Field& left, const Field& right) {
      return EqualsIgnoreCase(left.name, right.name) && EqualsIgnoreCase(left.type.ToSql(), right.type.ToSql());
    };
    return !HaveSameColumns(before, after) && std::ranges::equal(before, after, is_alike);
  }

  void WarnOfOtherLocation(const lake::Object& stored) {
    const auto& declared = std::get<ast::CreateTable>(project_.declarations.at(stored.name).statement.node);
    if (declared.clauses.location == stored.shortcut) return;
    if (declared.clauses.location &&
        lake::OpenShortcut(draft_.lake(), stored.name, {*declared.clauses.location})->place == stored.place)
      return;
    plan_.warnings.push_back(fmt::format("the table {} is declared with another location, and stays at {}",
                                         stored.name.ToString(), stored.place.path()));
  }

  void WarnOfOtherColumns(const lake::Object& stored) {
    std::vector<std::string> differences;
    for (const ColumnChange& column :
         CompareColumns(stored.RequireSnapshot()->schema(), draft_.DeclaredColumns(stored.name))) {
      if (!column.after.empty()) differences.push_back(column.Describe());
    }
    if (differences.empty()) return;
    plan_.warnings.push_back(fmt::format("the table {} is declared with other columns ({}), and stays as it is",
                                         stored.name.ToString(), fmt::join(differences, ", ")));
  }

  /// Checks a stored view that the project does not declare: it was made by hand, belongs to another project, or is
  /// kept because --prune was not given.
  void CheckUndeclared(const lake::Object& view) {
    own_.insert(view.name);
    const std::vector<lake::ObjectName> sources = SourcesAmong(view, changed_);
    if (sources.empty()) return;
    if (const std::optional<Error> fault = draft_.FindFaultOf(view)) {
      if (view::FindFault(draft_.stored(), view)) {
        plan_.warnings.push_back(view.name.ToString() + " is not valid, before or after: " + fault->message());
        return;
      }
      broken_.push_back({Action::kBreak, view.name, view.kind, {fault->message()}});
      plan_.errors.emplace_back(ErrorDetails{
          .code = ErrorCode::kHasDependants,
          .message =
              fmt::format("{}, which the project does not declare, would break: {}", view.Describe(), fault->message()),
          .hint = removed_.contains(view.name)
                      ? "Remove it with --prune, or declare it in the project again."
                      : "Change or drop it with `mlv sql` first, or declare it in the project."});
    } else if (view.kind == lake::ObjectKind::kMaterializedView) {
      Add({Action::kRebuild, view.name, view.kind, {"it reads " + JoinNames(sources)}});
    } else {
      changed_.insert(view.name);
    }
  }

  const Project& project_;
  Plan& plan_;
  Draft& draft_;
  std::set<lake::ObjectName> removed_;
  /// The objects whose rows or columns will change.
  std::set<lake::ObjectName> changed_;
  /// The objects of which a development lake will have its own copy, and the plain views that read them.
  std::set<lake::ObjectName> own_;
  std::vector<Change> broken_;
};

// A development lake holds only some of the views, and would go on reading the rest from its base lake.
void RefuseFormerDevelopmentLake(const Target& target, const lake::Lake& lake) {
  if (target.name.empty() || !target.base_lake.empty() || !lake.base()) return;
  throw Error({.code = ErrorCode::kInvalidProject,
               .message = fmt::format("the target {} has no reads_from, but its lake was built over {}",
                                      Quote(target.name), lake.base()->path()),
               .hint = fmt::format("Put reads_from back, or give the target another lake than {}.", lake.location())});
}

void CompareAttachments(const lake::Lake& lake, Plan& plan) {
  for (const lake::Attachment& attachment : lake::UnstoredAttachments(lake)) {
    std::vector<lake::Attachment> others = lake::ListAttachments(lake);
    std::erase_if(others, [&](const lake::Attachment& other) { return other.name == attachment.name; });
    try {
      lake::CheckAttachment(lake, attachment, others);
      plan.warnings.push_back(fmt::format("apply attaches {} as {}, {}", attachment.location, attachment.name,
                                          attachment.is_writable ? "writable" : "read-only"));
    } catch (const Error& error) {
      plan.errors.emplace_back(error.code(),
                               fmt::format("{}, lake {}: {}", kConfigFile, Quote(attachment.name), error.message()));
    }
  }
}

}  // namespace

Plan MakePlan(const Project& project, lake::Lake& lake, bool prunes) {
  RefuseFormerDevelopmentLake(project.target, lake);
  Plan plan{.draft = std::make_unique<Draft>(project, lake)};
  plan.draft->BindAll();
  if (!prunes) plan.draft->KeepRemoved();
  plan.errors = Concatenate(project.errors, plan.draft->errors());
  std::ranges::stable_sort(plan.errors, {}, PlaceOfError);
  CompareAttachments(lake, plan);
  Planner planner(project, plan);
  planner.CompareAll();
  CompareAutomation(project, plan);
  planner.AddRemovals();
  if (lake.base() && !lake::IsLake(*lake.base()))
    plan.warnings.push_back(fmt::format("there is no lake at {} to read from", lake.base()->path()));
  if (write::HasUnfinishedPublication(lake))
    plan.warnings.emplace_back("a publication is not finished; the next command that writes finishes it first");
  return plan;
}

}  // namespace mlv::project
