#include "erase/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/log.h"
#include "erase/held_rows.h"
#include "erase/purge.h"
#include "lake/lake.h"
#include "pipeline/finish.h"
#include "refresh/refresh.h"
#include "runs/live_run.h"
#include "trace/commits.h"

namespace mlv::erase {
namespace {

class Sweeper {
 public:
  Sweeper(const Scope& scope, const std::optional<NamedCondition>& condition) : scope_(scope), condition_(condition) {
    for (const Subject& subject : scope.subjects) {
      const lake::ObjectPtr object = lake::Catalog(*subject.lake).Get(subject.name);
      if (!subject.is_target && object->definition && object->definition->keeps_history())
        needs_rows_ = condition.has_value();
    }
  }

  /// Erases from consecutive subjects of one lake, as one run.
  void RunSteps(std::span<const Subject> subjects) {
    lake::Lake& lake = *subjects.front().lake;
    std::vector<lake::ObjectName> names(subjects.size());
    std::ranges::transform(subjects, names.begin(), &Subject::name);
    runs::RunContext context(lake);
    runs::LiveRun run(context, lake, {.trigger = lake::RunTrigger::kErase}, names);
    std::vector<lake::ViewResult> results;
    for (const Subject& subject : subjects) {
      run.NoteStart(subject.name);
      run.NoteEnd(results.emplace_back(TakeStep(subject, context)));
    }
    lake::Catalog catalog(lake);
    pipeline::FinishRun(catalog, run, std::move(results));
    ThrowIfCancelled();
  }

  /// Works from downstream to upstream, so that the target's old versions can still tell which rows were erased for as
  /// long as a repeated erasure might need them.
  void DeleteOldVersions() {
    for (const Subject& subject : scope_.subjects | std::views::reverse) {
      const std::string key = KeyOf(*lake::Catalog(*subject.lake).Get(subject.name));
      if (!first_versions_.contains(key)) continue;
      if (held_back_.contains(key)) {
        swept_.unreached.push_back(
            fmt::format("the earlier versions of {}, which a view that failed still needs", subject.title));
        continue;
      }
      for (const storage::Place& file : DeleteEarlierVersions(*subject.lake, *first_versions_.at(key)))
        swept_.unreached.push_back(
            fmt::format("the file {}, which another program wrote and may still need", file.path()));
    }
  }

  SweepResult& swept() { return swept_; }

 private:
  lake::ViewResult TakeStep(const Subject& subject, const runs::RunContext& run) {
    const Stopwatch stopwatch;
    lake::ViewResult result{.name = subject.name, .policy = lake::Policy::kIncremental, .started_micros = NowMicros()};
    const lake::ObjectPtr object = lake::Catalog(*subject.lake).Get(subject.name);
    try {
      if (object->kind == lake::ObjectKind::kTable) {
        write::RetryOnConflict([&] { result.rows_deleted = DeleteFromTable(subject); });
      } else {
        EraseFromView(subject, run, result);
      }
      write::RetryOnConflict([&] {
        lake::Catalog catalog(*subject.lake);
        first_versions_[KeyOf(*object)] = Seal(catalog, *catalog.Get(subject.name), first_versions_);
      });
      swept_.rows.emplace_back(result.rows_deleted);
    } catch (const Error& error) {
      result.MarkFailed(error);
      NoteFailure(subject, *object, error);
    }
    result.reason = "rows were erased";
    result.duration_ms = stopwatch.ElapsedMillis();
    return result;
  }

  void NoteFailure(const Subject& subject, const lake::Object& object, const Error& error) {
    swept_.rows.emplace_back();
    // The message may quote the very values that are to go, and this text may end up in a log.
    const std::string cause = error.code() == ErrorCode::kInternal ? error.message() : error.MessageWithoutValues();
    swept_.unreached.push_back(fmt::format("{}, which failed: [{}] {}. {}Mend that, and erase again", subject.title,
                                           ErrorCodeName(error.code()), cause,
                                           object.definition ? "`mlv refresh` says more. " : ""));
    failed_.insert(KeyOf(object));
    // The next attempt derives the erased rows again from the target, so all upstream must keep their old versions.
    held_back_.merge(KeysUpstream(subject));
  }

  static std::set<std::string> KeysUpstream(const Subject& subject) {
    lake::Catalog catalog(*subject.lake);
    std::set<std::string> keys;
    std::set<lake::ObjectName> seen;
    for (std::vector pending{subject.name}; !pending.empty();) {
      const lake::ObjectPtr object = catalog.FindReadable(pending.back());
      pending.pop_back();
      if (!object) continue;
      keys.insert(KeyOf(*object));
      for (const lake::ObjectName& source : object->definition.value_or(lake::Definition()).sources) {
        if (seen.insert(source).second) pending.push_back(source);
      }
    }
    return keys;
  }

  int64_t DeleteFromTable(const Subject& subject) {
    if (!condition_) return 0;
    const lake::ObjectPtr table = lake::Catalog(*subject.lake).Get(subject.name);
    NoteErasedOfTarget(subject, *table);
    const write::RowAddresses addresses = FindAddresses(trace::ScanWithAddresses(*table->rows),
                                                        ErasedRows::Meeting(condition_.value()), nullptr, finder_);
    if (addresses.empty()) return 0;
    write::StagedCommit commit(*subject.lake, table->place, table->snapshot);
    write::RowEdit edit(commit);
    edit.Remove(addresses);
    edit.Finish();
    commit.transaction().SetOperation("DELETE", {{delta::kErasureParameter, "true"}},
                                      {{"numDeletedRows", std::to_string(write::CountAddresses(addresses))}});
    commit.CommitAlone();
    return write::CountAddresses(addresses);
  }

  /// Records the target's erased rows for the views downstream. After an interrupted erasure or an ordinary DELETE,
  /// they are found in the version before that deletion.
  void NoteErasedOfTarget(const Subject& subject, const lake::Object& target) {
    constexpr size_t kMostCommits = 200;
    ErasedRows& erased = erased_[KeyOf(target)] = ErasedRows::Meeting(condition_.value());
    if (!needs_rows_) return;
    erased.rows = finder_.Hold(condition_.value().Filter(plan::MakeScan(target.rows)));
    const delta::Log log(target.place, subject.lake->database());
    try {
      for (const delta::Commit& commit : erased.rows ? std::vector<delta::Commit>() : log.History(kMostCommits)) {
        if (erased.rows || commit.actions.removes.empty() || !commit.actions.ChangesRows()) continue;
        const lake::ObjectPtr before = lake::MakeObject(*subject.lake, target.name, log.AtVersion(commit.version - 1));
        erased.rows = finder_.Hold(condition_.value().Filter(
            trace::UnderPresentNames(plan::MakeScan(before->rows), *before->snapshot, *target.snapshot)));
      }
    } catch (const Error& error) {
      // The earlier versions are gone, so only the condition is known.
      if (error.code() == ErrorCode::kCancelled) throw;
    }
  }

  void EraseFromView(const Subject& subject, const runs::RunContext& run, lake::ViewResult& result) {
    const auto refresh = [&] {
      lake::Catalog catalog(*subject.lake);
      const int64_t deleted = result.rows_deleted;
      result = refresh::RefreshView(catalog, run, subject.name, refresh::Mode::kAutomatic);
      // A rebuild replaces all rows, and only those that it does not bring back count as erased.
      if (result.policy == lake::Policy::kFull) {
        const int64_t replaced = std::min(result.rows_deleted, result.rows_inserted);
        result.rows_deleted -= replaced;
        result.rows_inserted -= replaced;
      }
      result.rows_deleted += deleted;
      if (result.error) throw Error(*result.error);
    };
    const auto has_failed = [&](const std::string& key) { return failed_.contains(key); };
    if (!failed_.empty() && std::ranges::any_of(KeysUpstream(subject), has_failed))
      throw Error(ErrorCode::kDataAtRisk, "one of its sources still has the rows");
    // The refresh comes first, since the rows that a stream has not yet taken may include erased ones.
    refresh();
    const lake::ObjectPtr view = lake::Catalog(*subject.lake).Get(subject.name);
    const bool holds_rows = subject.is_target || view->RequireDefinition().keeps_history();
    if (!condition_ || (!holds_rows && !needs_rows_)) return;
    if (view->RequireDefinition().is_spark_only) {
      if (holds_rows)
        swept_.unreached.push_back(subject.title + ": its frozen rows, since only Spark can run its query");
      return;
    }
    write::RetryOnConflict([&] { result.rows_deleted += EraseFromHoldings(subject, holds_rows); });
    if (!holds_rows) return;
    refresh();
    const plan::PlanPtr rows = plan::MakeScan(lake::Catalog(*subject.lake).Get(subject.name)->rows);
    if (const int64_t left = subject.is_target ? finder_.Count(condition_->Filter(rows)) : 0; left > 0)
      swept_.unreached.push_back(
          fmt::format("{}: {} that its sources give again", subject.title, Counted(left, "row")));
  }

  /// Returns how many rows the view lost. It also works out the view's erased rows, for the views downstream.
  int64_t EraseFromHoldings(const Subject& subject, bool holds_rows) {
    lake::Catalog catalog(*subject.lake);
    const lake::ObjectPtr object = catalog.Get(subject.name);
    const trace::ViewAsRead view(trace::Located::In(catalog, object), trace::Sources::kAsNow);
    Removal removal;
    if (subject.is_target) {
      NoteErasedOfTarget(subject, *object);
      removal = EraseChosen(view, condition_.value(), finder_);
    } else {
      ErasedByTable sources;
      for (const lake::ObjectPtr& source : view.bound().sources) {
        if (erased_.contains(KeyOf(*source))) sources[source->rows] = erased_.at(KeyOf(*source));
      }
      if (HasRowsOfOtherSources(view)) {
        for (auto& [table, erased] : sources) erased.condition = {};
      }
      erased_[KeyOf(*object)] =
          DeriveErased(plan::MakeSelection(view.bound().plan, view.bound().columns()), sources, finder_);
      if (holds_rows) removal = EraseDerived(view, sources, finder_);
    }
    for (const std::string& text : removal.unreached) swept_.unreached.push_back(subject.title + ": " + text);
    return removal.rows;
  }

  const Scope& scope_;
  const std::optional<NamedCondition>& condition_;
  trace::Finder finder_{scope_.lakes.front()->engine(), NowMicros()};
  /// Whether a view with history needs to know which rows were erased upstream.
  bool needs_rows_ = false;
  // The keys of these maps and sets come from KeyOf.
  std::map<std::string, ErasedRows> erased_;
  FirstVersions first_versions_;
  std::set<std::string> failed_;
  std::set<std::string> held_back_;
  SweepResult swept_;
};

}  // namespace

SweepResult Sweep(const Scope& scope, const std::optional<NamedCondition>& condition) {
  Sweeper sweeper(scope, condition);
  for (auto first = scope.subjects.begin(); first != scope.subjects.end();) {
    const auto end =
        std::find_if(first, scope.subjects.end(), [&](const Subject& it) { return it.lake != first->lake; });
    sweeper.RunSteps({std::exchange(first, end), end});
  }
  sweeper.DeleteOldVersions();
  return std::move(sweeper.swept());
}

}  // namespace mlv::erase
