#include "source/batch_flow.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/transform.h"
#include "plan/volatility.h"
#include "source/table_stream.h"
#include "view/history/events.h"

namespace mlv::source {
namespace {

/// A query of versions that never ends must not fill the disk.
constexpr int kMostSnapshotsOfRefresh = 10'000;

plan::PlanPtr RowsOfVersion(const plan::TablePtr& stand_in, const std::optional<Value>& version) {
  return plan::MakeValues(stand_in->schema(), version ? std::vector<Row>{{*version}} : std::vector<Row>());
}

Value Converted(engine::Engine& engine, Value value, const DataType& from, const DataType& to) {
  const plan::ExpressionPtr cast =
      plan::MakeCast(plan::MakeLiteral(std::move(value), from), to, CastMode::kAnsi, "UTC");
  return engine
      .Collect({.plan = plan::MakeProject(plan::MakeValues({}, {Row()}), {cast}, {"version"}), .is_step = true})
      .at(0)
      .at(0);
}

}  // namespace

BatchFlow::BatchFlow(const view::BoundFlow& flow, lake::FlowProgress progress)
    : flow_(flow),
      progress_(std::move(progress)),
      change_{.name = lake::ObjectName{.name = flow.name.empty() ? "its flow" : "the flow " + flow.name},
              .effect = Effect::kIncrement,
              .description = "has not run yet"} {
  if (flow.is_once || !progress_.is_done) return;
  change_.description = "takes a snapshot that follows the clock";
  const view::BoundSnapshots& snapshots = flow.snapshots.value();
  for (const plan::PlanPtr& rows : {snapshots.rows, snapshots.next_version}) {
    if (rows && plan::VolatilityOf(rows) != plan::Volatility::kImmutable) return;
  }
  for (const lake::ObjectPtr& table : flow.tables) {
    const auto read = std::ranges::find(progress_.positions, table->name, &lake::SourceVersion::name);
    const lake::SourceVersion now = PositionAtEnd(*table);
    if (read != progress_.positions.end() && read->table_id == now.table_id && read->version_hash == now.version_hash)
      continue;
    change_.name = table->name;
    change_.description = "has changed since its last snapshot";
    change_.may_be_behind = read != progress_.positions.end() && read->version > now.version;
    return;
  }
  change_.effect = Effect::kNone;
  change_.description = "has the latest snapshot";
}

std::optional<Value> BatchFlow::NextVersion(engine::Engine& engine, const std::optional<Value>& last,
                                            int64_t clock_micros) const {
  const view::BoundSnapshots& snapshots = flow_.snapshots.value();
  // A clock that was put back must not make this snapshot come before the last.
  if (!snapshots.next_version) return Value(last ? std::max(clock_micros, last->integer() + 1) : clock_micros);
  const plan::PlanPtr query = plan::ReplaceTables(
      snapshots.next_version, {{snapshots.last_version, RowsOfVersion(snapshots.last_version, last)}});
  const std::vector<Row> rows = engine.Collect({.plan = plan::MakeLimit(query, 2), .clock_micros = clock_micros});
  if (rows.empty() || (rows.size() == 1 && rows[0][0].is_null())) return std::nullopt;
  if (rows.size() == 1 && (!last || Compare(rows[0][0], *last) > 0)) return rows[0][0];
  throw Error({.code = ErrorCode::kInvalidQuery,
               .message = rows.size() > 1 ? "the query of WITH VERSION gives more than one row"
                                          : "the query of WITH VERSION gives a version that is not after the last",
               .hint = "It must give the least version above that of last_snapshot_version(), or no row."});
}

void BatchFlow::TakeSnapshot(engine::Engine& engine, KeptSource& events, const Value& version,
                             int64_t clock_micros) const {
  const view::BoundSnapshots& snapshots = flow_.snapshots.value();
  std::map<plan::TablePtr, plan::PlanPtr> tables{
      {snapshots.current_version, RowsOfVersion(snapshots.current_version, version)}};
  const plan::PlanPtr query = plan::ReplaceTables(snapshots.rows, tables);
  const plan::PlanPtr held =
      plan::MakePlan(plan::Scan{engine.Hold({.plan = query, .clock_micros = clock_micros})}, query->columns);
  if (const std::vector<Row> keys = engine.Collect({.plan = view::FindRepeatedKey(held, events.keys())});
      !keys.empty()) {
    constexpr const char* kFault = "a snapshot has several rows with one key";
    throw Error({.code = ErrorCode::kDuplicateKey,
                 .message = fmt::format("{}: {}", kFault, keys[0][0].text()),
                 .hint = "No snapshot was taken. Correct the source, or choose one row for each key in the query.",
                 .without_values = kFault});
  }
  tables[snapshots.snapshot] = held;
  tables[events.before()] = plan::MakeScan(events.rows());
  events.Add({.plan = plan::ReplaceTables(flow_.captures.at(0).rows, tables), .clock_micros = clock_micros});
}

void BatchFlow::TakeSnapshots(engine::Engine& engine, KeptSource& events, int64_t clock_micros) {
  const view::BoundSnapshots& snapshots = flow_.snapshots.value();
  const DataType& type = snapshots.current_version->schema()[0].type;
  std::optional<Value> last;
  if (progress_.version) last = Converted(engine, Value(*progress_.version), TypeId::kString, type);
  for (int count = 0; count == 0 || snapshots.next_version; ++count) {
    const std::optional<Value> next = NextVersion(engine, last, clock_micros);
    if (!next) break;
    if (count == kMostSnapshotsOfRefresh)
      throw Error(ErrorCode::kLimitExceeded,
                  fmt::format("the query of WITH VERSION gives over {} versions in one refresh", WithThousands(count)));
    TakeSnapshot(engine, events, *next, clock_micros);
    last = next;
  }
  if (last) progress_.version = Converted(engine, *last, type, TypeId::kString).text();
}

void BatchFlow::RecordPosition(lake::Record& record, write::StagedCommit& /*commit*/) {
  lake::FlowProgress& progress = record.history.value().flows[flow_.name];
  progress.is_done = true;
  if (!flow_.snapshots) return;
  progress.version = progress_.version;
  progress.positions.clear();
  for (const lake::ObjectPtr& table : flow_.tables) progress.positions.push_back(PositionAtEnd(*table));
}

}  // namespace mlv::source
