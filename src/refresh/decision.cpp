#include "refresh/decision.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/append.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "lake/column_changes.h"
#include "lake/record.h"
#include "lake/rejects.h"
#include "refresh/cost.h"
#include "refresh/source_change.h"

namespace mlv::refresh {
namespace {

// A reason to rebuild; empty for none.
using Reason = std::string;

Reason ColumnsReason(const Schema& stored, const Schema& wanted) {
  if (HaveSameColumns(stored, wanted)) return {};
  return "its query now gives other columns: " + lake::DescribeColumnChanges(stored, wanted);
}

Reason SourcesReason(const std::vector<SourceChange>& sources) {
  std::vector<const SourceChange*> changed;
  for (const SourceChange& source : sources) {
    if (source.changed) changed.push_back(&source);
  }
  if (changed.empty()) return {};
  if (changed.size() == 1) return fmt::format("{} {}", changed[0]->name.ToString(), changed[0]->description);
  std::vector<lake::ObjectName> names;
  names.reserve(changed.size());
  for (const SourceChange* source : changed) names.push_back(source->name);
  return fmt::format("{} sources changed: {}", names.size(), lake::JoinNames(names));
}

bool DateHasMoved(const std::set<std::string>& zones, int64_t earlier, int64_t later) {
  return std::ranges::any_of(zones, [&](const std::string& name) {
    const TimeZone zone = TimeZone::Get(name);
    const auto day = [&](int64_t instant) {
      return std::chrono::floor<std::chrono::days>(std::chrono::microseconds(zone.ToLocal(instant)));
    };
    return day(earlier) != day(later);
  });
}

Reason VolatilityReason(const RefreshPlan& plan, const lake::Record& record) {
  if (record.valid_until_micros &&
      (plan.clock_micros >= *record.valid_until_micros || plan.clock_micros < record.clock_micros)) {
    return "it reads times of day as today's, and the date has moved";
  }
  switch (plan.bound.volatility) {
    case plan::Volatility::kImmutable:
      return {};
    case plan::Volatility::kDate:
      return DateHasMoved(plan.bound.time_zones, record.clock_micros, plan.clock_micros)
                 ? "it reads the current date, which has moved"
                 : "";
    case plan::Volatility::kClock:
      return "it reads the current time";
    case plan::Volatility::kRandom:
      return "it uses random values";
  }
  ThrowInternal("unknown volatility");
}

/// Why the stored rows cannot be built on, whatever has happened to the sources' rows.
Reason RebuildReason(lake::Lake& lake, const RefreshPlan& plan) {
  const std::optional<lake::Record>& record = plan.record;
  const delta::Snapshot& stored = *plan.view->snapshot;
  if (plan.folder && plan.folder->has_new_options) return "its files were last read with other options";
  if (!record || !record->result.standing || !plan.bound.plan)
    return "the record of its last refresh is missing, damaged or of another format";
  if (!lake::IsUntouchedSince(*record, stored, lake.database())) {
    return "another program has changed its rows or columns since its last refresh";
  }
  if (Reason reason = ColumnsReason(stored.schema(), plan.bound.schema); !reason.empty()) return reason;
  if (record->definition_hash != plan.bound.definition_hash) {
    return "its definition, or that of a plain view that it reads, has changed";
  }
  for (const SourceChange& source : plan.decision.sources) {
    if (source.needs_rebuild) return fmt::format("{} {}", source.name.ToString(), source.description);
  }
  if (!lake::IsSensitive(plan.view->properties) && !plan.bound.reads_sensitive &&
      !lake::HasRejects(plan.view->place, *record)) {
    return "its rejected rows are not on record";
  }
  // Another version may have computed other rows, and its corrections must reach views whose sources stay the same.
  const engine::Engine& engine = plan.bound.EngineIn(lake);
  if (record->engine == engine.Name() && !record->engine_version.starts_with(engine.Version())) {
    return "another version of the engine last refreshed it";
  }
  return VolatilityReason(plan, *record);
}

/// Why a change that could be applied row by row is not.
Reason ChoiceOfRebuild(lake::Lake& lake, const RefreshPlan& plan) {
  if (plan.mode == Mode::kFull) return fmt::format("its property {} asks for rebuilds", lake::kRefreshProperty);
  if (plan.bound.definition.is_spark_only) return "only Spark can run its query, in full";
  const engine::Engine& engine = plan.bound.EngineIn(lake);
  const lake::Record& record = plan.record.value();
  if (record.engine != engine.Name())
    return fmt::format("it moves from the {} engine to the {} one", record.engine, engine.Name());
  if (const std::string function = engine.FindUnrepeatable(plan.bound.plan); !function.empty())
    return fmt::format("on this engine, the result of {} depends on the order of the rows", Quote(function));
  return plan.mode == Mode::kAutomatic && IsRebuildCheaper(plan) ? "for so large a change a rebuild costs less" : "";
}

void Decide(lake::Lake& lake, RefreshPlan& plan) {
  Decision& decision = plan.decision;
  decision.reason = RebuildReason(lake, plan);
  if (!decision.reason.empty()) return;
  decision.reason = SourcesReason(decision.sources);
  if (decision.reason.empty() && plan.bound.rules.ViewRulesReadClock())
    decision.reason = "a rule on it reads the clock";
  if (decision.reason.empty()) {
    decision.policy = lake::Policy::kNone;
    decision.reason = decision.sources.empty() ? "it reads no table" : "no source has changed";
  } else if (const Reason choice = ChoiceOfRebuild(lake, plan); !choice.empty()) {
    decision.reason += ", and " + choice;
  } else {
    decision.policy = lake::Policy::kIncremental;
  }
}

const lake::SourceVersion* FindRecorded(const std::optional<lake::Record>& record, const lake::ObjectName& name) {
  if (!record) return nullptr;
  const auto found = std::ranges::find(record->sources, name, &lake::SourceVersion::name);
  return found == record->sources.end() ? nullptr : &*found;
}

ingest::FolderChange CompareFolderOf(lake::Lake& lake, const lake::Object& view, Mode mode) {
  return ingest::CompareFolder(lake, ingest::SettingsOf(view.RequireDefinition(), view.properties), view.place, &view,
                               mode == Mode::kFull ? ingest::Reread::kAlways : ingest::Reread::kIfNeeded);
}

SourceChange AsSource(const ingest::FolderChange& folder) {
  return {.name = lake::ObjectName{.name = folder.settings.location},
          .changed = !folder.empty(),
          .needs_rebuild = folder.rereads,
          .description = folder.description};
}

}  // namespace

RefreshPlan PlanRefresh(lake::Catalog& catalog, const lake::ObjectName& view, Mode mode, int64_t clock_micros) {
  RefreshPlan plan{.view = catalog.GetView(view), .clock_micros = clock_micros};
  if (plan.view->RequireDefinition().files) plan.folder = CompareFolderOf(catalog.lake(), *plan.view, mode);
  const std::optional<lake::Record>& record = plan.record = lake::ReadRecord(*plan.view->snapshot);
  if (!plan.folder || (record && record->taken && !plan.folder->has_new_options))
    plan.bound = lake::BindStoredView(catalog, *plan.view);
  // A run that started later may have refreshed the view first, and the view must not go back in time. The record's
  // own time is not taken over, since it may come from a clock that was wrong.
  if (record && record->clock_micros > clock_micros) plan.clock_micros = NowMicros();

  Decision& decision = plan.decision;
  for (const lake::ObjectPtr& source : plan.bound.sources) {
    const lake::SourceVersion* recorded = FindRecorded(record, source->name);
    decision.sources.push_back(FindChange(catalog.lake(), plan.bound, *source, recorded));
    plan.may_be_behind |= recorded == nullptr || recorded->table_id != source->snapshot->metadata().id ||
                          recorded->version > source->snapshot->version();
  }

  if (plan.folder) decision.sources.push_back(AsSource(*plan.folder));

  plan.mode = mode == Mode::kAutomatic ? ModeOf(plan.view->properties) : mode;
  if (mode == Mode::kFull) {
    const Reason columns = !plan.bound.plan ? "" : ColumnsReason(plan.view->snapshot->schema(), plan.bound.schema);
    decision.reason = "a full refresh was asked for" + (columns.empty() ? "" : ", and " + columns);
  } else {
    Decide(catalog.lake(), plan);
  }
  return plan;
}

void RefuseLossOfColumns(const RefreshPlan& plan) {
  if (!plan.bound.plan) return;
  // The first column of a name counts, so the provisional ones pass as unchanged.
  lake::RefuseLossOfColumns(*plan.view, Concatenate(plan.provisional_columns, plan.bound.schema));
}

void RefuseForbiddenRebuild(const RefreshPlan& plan) {
  if (plan.mode != Mode::kIncrementalOnly || plan.decision.policy != lake::Policy::kFull) return;
  throw Error(
      {.code = ErrorCode::kNotIncremental,
       .message = fmt::format("{} needs a full refresh, because {}", plan.view->name.Quoted(), plan.decision.reason),
       .hint = fmt::format("Use --full, or refresh it with neither --incremental nor the property {}.",
                           lake::kRefreshProperty)});
}

}  // namespace mlv::refresh
