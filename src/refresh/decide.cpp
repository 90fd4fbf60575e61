#include "refresh/decide.h"

#include <fmt/format.h>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "refresh/clock.h"
#include "refresh/cost.h"
#include "view/column_changes.h"
#include "view/rejects.h"
#include "write/file_layout.h"

namespace mlv::refresh {
namespace {

using MaybeReason = std::optional<Reason>;

MaybeReason FindOtherColumns(const RefreshPlan& plan) {
  const Schema& stored = plan.view->snapshot->schema();
  if (!plan.bound().plan || HaveSameColumns(stored, plan.bound().schema)) return std::nullopt;
  return Reason{ReasonCode::kOtherColumns, view::DescribeColumnChanges(stored, plan.bound().schema)};
}

std::string DescribeChange(const source::Change& change) { return change.name.ToString() + " " + change.description; }

MaybeReason FindChangedSources(const RefreshPlan& plan) {
  std::vector<lake::ObjectName> names;
  std::string description;
  for (const source::SourcePtr& source : plan.inputs.sources) {
    if (source->change().effect == source::Effect::kNone) continue;
    names.push_back(source->change().name);
    description = DescribeChange(source->change());
  }
  if (names.empty()) return std::nullopt;
  if (names.size() > 1) description = fmt::format("{} sources changed: {}", names.size(), lake::JoinNames(names));
  return Reason{ReasonCode::kSourcesChanged, description};
}

MaybeReason FindVolatility(const RefreshPlan& plan, const lake::Record& record) {
  if (record.valid_until_micros &&
      (plan.clock_micros >= *record.valid_until_micros || plan.clock_micros < record.clock_micros)) {
    return Reason{ReasonCode::kTimesOfDayExpired};
  }
  const plan::Volatility volatility = plan.bound().volatility;
  if (volatility == plan::Volatility::kRandom) return Reason{ReasonCode::kRandom};
  if (!HasClockMoved(plan) || CanFollowClock(plan.bound())) return std::nullopt;
  return Reason{volatility == plan::Volatility::kClock ? ReasonCode::kReadsClock : ReasonCode::kDateMoved};
}

/// Returns why the stored rows cannot be updated incrementally, whatever has happened to the sources' rows.
MaybeReason FindNeedToRebuild(lake::Lake& lake, const RefreshPlan& plan) {
  const std::optional<lake::Record>& record = plan.record;
  if (plan.AnySource([](const source::Change& change) { return change.effect == source::Effect::kNewOptions; }))
    return Reason{ReasonCode::kNewReadOptions};
  if (!record || !record->result.standing || !plan.bound().plan) return Reason{ReasonCode::kNoRecord};
  if (!lake::IsUntouchedSince(*record, *plan.view->snapshot, lake.database()))
    return Reason{ReasonCode::kChangedByOthers};
  if (record->has_erased_inputs) return Reason{ReasonCode::kErased};
  if (MaybeReason reason = FindOtherColumns(plan)) return reason;
  if (record->definition_hash != plan.bound().definition_hash) return Reason{ReasonCode::kNewDefinition};
  for (const source::SourcePtr& source : plan.inputs.sources) {
    if (source->change().effect == source::Effect::kRebuild)
      return Reason{ReasonCode::kSourceNeedsRebuild, DescribeChange(source->change())};
  }
  if (!plan.IsSensitive() && !view::HasRejects(plan.view->place, *record)) return Reason{ReasonCode::kNoRejects};
  // Another version may have computed other rows, and its corrections must reach views whose sources stay the same.
  const engine::Engine& engine = plan.bound().EngineIn(lake);
  if (record->engine == engine.Name() && !record->engine_version.starts_with(engine.Version()))
    return Reason{ReasonCode::kOtherEngineVersion};
  return FindVolatility(plan, *record);
}

/// Returns why the view is rebuilt although its stored rows are a valid base for an increment.
MaybeReason FindChoiceOfRebuild(lake::Lake& lake, const RefreshPlan& plan) {
  if (plan.mode == Mode::kFull) return Reason{ReasonCode::kPropertyAsks, lake::kRefreshProperty};
  if (plan.bound().definition.freeze && plan.view->snapshot->files().empty()) return Reason{ReasonCode::kNothingFrozen};
  if (plan.bound().definition.is_spark_only) return Reason{ReasonCode::kSparkOnly};
  const engine::Engine& engine = plan.bound().EngineIn(lake);
  if (const std::string& last = plan.record.value().engine; last != engine.Name())
    return Reason{ReasonCode::kOtherEngine, fmt::format("from the {} engine to the {} one", last, engine.Name())};
  if (const std::string function = engine.FindUnrepeatable(plan.bound().plan); !function.empty())
    return Reason{ReasonCode::kUnrepeatable, Quote(function)};
  if (plan.mode == Mode::kAutomatic && IsRebuildCheaper(plan)) return Reason{ReasonCode::kLargeChange};
  return std::nullopt;
}

void FindTrueChanges(lake::Lake& lake, const RefreshPlan& plan) {
  // The rows of a view on a cluster are too many for this machine to read.
  if (&plan.bound().EngineIn(lake) != &lake.engine() || !plan.AnySource(&source::Change::rows_to_net)) return;
  const source::ComparisonBudget allowance = ComparisonBudgetOf(plan);
  for (const source::SourcePtr& source : plan.inputs.sources) source->FindTrueChange(allowance);
}

std::vector<Reason> FindReasons(lake::Lake& lake, const RefreshPlan& plan, Evidence evidence) {
  if (const MaybeReason need = FindNeedToRebuild(lake, plan)) return {*need};
  if (evidence == Evidence::kRows && plan.mode != Mode::kFull) FindTrueChanges(lake, plan);
  MaybeReason work = FindChangedSources(plan);
  if (!work && HasClockMoved(plan)) work = Reason{ReasonCode::kClockMoved};
  if (!work && plan.AnySource(&source::Change::is_worth_recording) && !plan.bound().rules.ViewRulesReadClock())
    return {Reason{ReasonCode::kSameRows}};
  if (!work && plan.bound().rules.ViewRulesReadClock()) work = Reason{ReasonCode::kRuleReadsClock};
  if (!work) return {Reason{plan.inputs.sources.empty() ? ReasonCode::kNoSources : ReasonCode::kNothingChanged}};
  if (const MaybeReason choice = FindChoiceOfRebuild(lake, plan)) return {*work, *choice};
  return {*work};
}

/// A table that only appends is never rebuilt, since its rows are the only copy of its history.
std::vector<Reason> FindReasonsToAppend(const RefreshPlan& plan) {
  std::vector<Reason> reasons;
  if (const MaybeReason work = FindChangedSources(plan)) reasons.push_back(*work);
  if (const MaybeReason columns = FindOtherColumns(plan)) reasons.push_back(*columns);
  if (reasons.empty())
    reasons.push_back(
        {plan.bound().rules.ViewRulesReadClock() ? ReasonCode::kRuleReadsClock : ReasonCode::kNothingChanged});
  if (plan.mode == Mode::kFull) reasons.push_back({ReasonCode::kKeepsRows});
  return reasons;
}

std::vector<Reason> ReasonsOfForcedRebuild(const RefreshPlan& plan) {
  std::vector reasons{Reason{ReasonCode::kAskedFor}};
  if (const MaybeReason columns = FindOtherColumns(plan)) reasons.push_back(*columns);
  return reasons;
}

}  // namespace

RefreshPlan Decide(lake::Catalog& catalog, const lake::ObjectName& view, Mode mode, int64_t clock_micros,
                   Evidence evidence) {
  RefreshPlan plan{.view = catalog.GetView(view), .clock_micros = clock_micros};
  plan.view->RequireDefinition();
  plan.record = lake::ReadRecord(*plan.view->snapshot);
  plan.inputs = source::OpenInputs(catalog, plan.view, plan.record,
                                   mode == Mode::kFull ? source::Reading::kEverything : source::Reading::kChanges);
  // A run that started later may have refreshed the view first, and the view must not go back in time. The record's
  // own time is not taken over, since it may come from a clock that was wrong.
  if (plan.record && plan.record->clock_micros > clock_micros) plan.clock_micros = NowMicros();
  plan.mode = mode == Mode::kAutomatic ? ModeOf(plan.view->properties) : mode;
  if (plan.bound().appends()) {
    plan.decision.reasons = FindReasonsToAppend(plan);
  } else {
    plan.decision.reasons =
        mode == Mode::kFull ? ReasonsOfForcedRebuild(plan) : FindReasons(catalog.lake(), plan, evidence);
  }
  return plan;
}

void RefuseLossOfColumns(const RefreshPlan& plan) {
  if (!plan.bound().plan || plan.new_definition) return;
  // The first column with a name is the one that counts, so provisional columns pass as unchanged.
  view::RefuseLossOfColumns(*plan.view, Concatenate(plan.inputs.provisional_columns, plan.bound().schema));
}

void RefuseForbidden(const RefreshPlan& plan) {
  RefuseLossOfColumns(plan);
  if (plan.mode != Mode::kIncrementalOnly || plan.decision.policy() != lake::Policy::kFull) return;
  throw Error({.code = ErrorCode::kNotIncremental,
               .message = fmt::format("{} needs a full refresh, because {}", plan.view->name.Quoted(),
                                      plan.decision.Describe()),
               .hint = fmt::format("Use --full, or refresh it with neither --incremental nor the property {}.",
                                   lake::kRefreshProperty)});
}

lake::Layout ChooseLayout(lake::Catalog& catalog, const lake::Object& view) {
  if (const auto declared = write::DeclaredLayout(view.properties)) return *declared;
  if (const auto usual = catalog.lake().settings().layout) return *usual;
  if (!catalog.lake().root().IsInOneLake()) return lake::Layout::kPlain;
  const bool is_read = view.snapshot && !lake::Graph(catalog, {}).Readers(view.name).empty();
  return is_read ? lake::Layout::kPlain : lake::Layout::kDirectLake;
}

}  // namespace mlv::refresh
