#include "erase/erase.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/append.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "delta/log_files.h"
#include "erase/held_rows.h"
#include "erase/purge.h"
#include "erase/sweep.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "lake/ledger_tables.h"
#include "plan/volatility.h"
#include "write/locks.h"

namespace mlv::erase {
namespace {

void RequireOwnRows(const lake::Object& target) {
  lake::RefuseLedger(target.name);
  if (!target.definition || (target.snapshot && HoldsData(*target.definition))) return;
  throw Error({.code = ErrorCode::kWrongObjectType,
               .message = fmt::format("the rows of {} follow from its sources, so a refresh would bring them back",
                                      target.name.Quoted()),
               .hint = fmt::format("Erase them where they come from. `mlv trace {} --where ...` shows that.",
                                   target.name.ToString())});
}

}  // namespace

Erasure::Erasure(lake::Lake& lake, const lake::ObjectName& target, const trace::Condition& condition,
                 const std::vector<lake::Lake*>& others)
    : catalog_(lake), started_micros_(NowMicros()) {
  if (target.is_attached()) lake::ThrowInOtherLake(target.lake);
  const lake::ObjectPtr object = catalog_.Get(target);
  RequireOwnRows(*object);
  scope_ = FindScope(lake, target, others);
  const plan::Columns columns = plan::MakeScan(object->rows)->columns;
  condition_ = NamedCondition::Over(condition.Bind(target, columns, catalog_), columns);
  if (plan::VolatilityOf(condition_.predicate) == plan::Volatility::kRandom)
    throw Error(ErrorCode::kInvalidQuery, "the condition must choose the same rows each time");
  for (const Subject& subject : scope_.subjects) preview_.effects.push_back(PreviewEffect(subject));
  remnants_ = {.lakes = scope_.lakes, .retired = scope_.retired};
  for (lake::Lake* each : scope_.lakes) AddLedger(*each);
  for (const auto& [folder, title] : remnants_.retired) preview_.deleted.push_back(title);
  preview_.unreached = scope_.unreached;
}

void Erasure::AddLedger(lake::Lake& lake) {
  const lake::ObjectPtr ledger = FindLedgerToBlank(lake, scope_, started_micros_);
  if (!ledger) return;
  const Scope& readers = ledgers_.emplace_back(FindScope(lake, ledger->name, {}));
  for (lake::Lake* each : readers.lakes) {
    if (std::ranges::count(remnants_.lakes, each) == 0) remnants_.lakes.push_back(each);
  }
  for (const auto& retired : readers.retired) {
    if (std::ranges::count(remnants_.retired, retired) == 0) remnants_.retired.push_back(retired);
  }
}

Effect Erasure::PreviewEffect(const Subject& subject) {
  lake::Catalog catalog(*subject.lake);
  const lake::ObjectPtr object = catalog.Get(subject.name);
  const delta::LogListing log = delta::ListLog(object->place);
  Effect effect{.title = subject.title, .action = "refresh", .last_version = log.LastVersion().value_or(0)};
  if (!log.checkpoints.empty() && std::ranges::count(log.commits, 0) == 0)
    effect.first_version = log.checkpoints.front().version;
  if (object->definition && object->definition->keeps_history()) effect.action = "refresh, and delete from its history";
  if (!subject.is_target) return effect;
  for (const plan::Column& column : condition_.columns)
    lake::RequireColumns(object->snapshot->schema(), std::array{column.name}, subject.title);
  if (object->definition)
    RequireErasable(trace::ViewAsRead(trace::Located::In(catalog, object), trace::Sources::kAsNow), condition_);
  effect.action = "delete";
  effect.rows =
      trace::Finder(catalog_.lake().engine(), NowMicros()).Count(condition_.Filter(plan::MakeScan(object->rows)));
  return effect;
}

Outcome Erasure::CarryOut() {
  std::vector<std::unique_ptr<storage::Lock>> locks;
  for (lake::Lake* lake : scope_.lakes) {
    // The lock keeps rollbacks out, since they rely on the old versions that are about to be deleted.
    locks.push_back(write::LockDeployments(*lake));
    write::FinishIntents(*lake);
  }
  Outcome outcome = preview_;
  const SweepResult swept = Sweep(scope_, condition_);
  for (size_t index = 0; index < outcome.effects.size(); ++index) outcome.effects[index].rows = swept.rows[index];
  Append(outcome.unreached, swept.unreached);
  for (const Scope& readers : ledgers_) {
    write::RetryOnConflict([&] { BlankOldMessages(*readers.lakes.front(), scope_, started_micros_); });
    Append(outcome.unreached, Sweep(readers, std::nullopt).unreached);
  }
  DeleteRemnants(remnants_);
  return outcome;
}

}  // namespace mlv::erase
