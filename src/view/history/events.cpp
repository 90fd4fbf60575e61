#include "view/history/events.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/columns.h"
#include "plan/binder.h"
#include "plan/binder/scope.h"
#include "plan/coercion.h"
#include "view/history/stream_parts.h"

namespace mlv::view {
namespace {

/// An event starts with its sequence, whether it deletes, whether it truncates, and its batch.
constexpr int kLeadingColumns = 4;

/// In the events of snapshots with SEQUENCE BY, the sequence that the source gave. An event's place may be later.
constexpr const char* kOwnSequenceColumn = "__mlv_own_sequence";

void RequireOrdered(const DataType& type, std::string_view role, Position position) {
  if (plan::IsOrdered(type) && !type.Is(TypeId::kNull)) return;
  throw Error({.code = ErrorCode::kTypeMismatch,
               .message = fmt::format("values of type {} cannot be {}", type.ToSql(), role),
               .position = position});
}

void RequireKeys(const ast::Flow& flow, const Schema& source, const std::vector<std::string>& chosen) {
  for (const ast::Identifier& key : flow.keys) {
    const Field& column =
        source[plan::BindAt(key.position, [&] { return lake::RequireColumn(source, key.name, "the source"); })];
    RequireOrdered(column.type, "a key", key.position);
    if (std::ranges::count(chosen, column.name) == 0)
      throw Error({.code = ErrorCode::kInvalidQuery,
                   .message = fmt::format("COLUMNS leaves out the key {}", Quote(key.name)),
                   .position = key.position});
  }
}

std::string SameKeysSql(const std::vector<std::string>& keys) {
  std::vector<std::string> terms;
  terms.reserve(keys.size());
  for (const std::string& key : keys) terms.push_back(fmt::format("s.{0} = l.{0}", Quote(key)));
  return fmt::to_string(fmt::join(terms, " AND "));
}

/// Returns SQL for a sequence just above that of the event `l`, or nothing if the type has no such value.
std::string NextSequenceSql(const DataType& type) {
  const std::string last = fmt::format("l.{}", kSequenceColumn);
  if (type.IsNumeric()) return fmt::format("try_cast(try_add({}, 1) AS {})", last, type.ToSql());
  if (type.Is(TypeId::kDate)) return fmt::format("date_add({}, 1)", last);
  if (type.Is(TypeId::kString)) return fmt::format("concat({}, ' ')", last);
  if (type.IsTimestamp()) return last + " + INTERVAL 1 MICROSECOND";
  return {};
}

/// Returns SQL for the sequence of an event that must follow its key's last event `l`, and has none that does.
std::string LaterSequenceSql(const ast::Flow& flow, const DataType& type) {
  std::string version = fmt::format("CAST(v.version AS {})", type.ToSql());
  if (!flow.sequence) return version;
  std::string next = NextSequenceSql(type);
  if (next.empty() && flow.ignores_missing_keys) return version;
  if (next.empty())
    throw Error({.code = ErrorCode::kTypeMismatch,
                 .message = fmt::format("a missing key's delete has no place in a sequence of type {}", type.ToSql()),
                 .position = flow.sequence->position,
                 .hint = "Give SEQUENCE BY a time, a date or a number, or leave it out."});
  // The time of the refresh has no place among a source's numbers.
  if (type.IsNumeric() && !flow.next_version) return next;
  return fmt::format("greatest({}, {})", next, version);
}

/// Returns the query of the upserts: a row of the snapshot `s` counts unless its key's last event `l` says the same.
std::string UpsertsOfSnapshotSql(const ast::Flow& flow, const Schema& events, const Schema& compared) {
  std::vector<std::string> is_known{fmt::format("NOT l.{}", kIsDeleteColumn)};
  if (flow.sequence) {
    is_known.push_back(fmt::format("coalesce(l.{0}, l.{1}) >= s.{1}", kOwnSequenceColumn, kSequenceColumn));
  } else {
    for (const Field& column : compared)
      is_known.push_back(SameValueSql("s." + Quote(column.name), "l." + Quote(column.name), column.type));
  }
  // A key that comes back must do so after its delete, even if its own sequence has not moved, and its updates must
  // follow that.
  return fmt::format(
      "SELECT if({0} AND l.{1} >= s.{1}, greatest(l.{1}, {2}), s.{1}), s.* EXCEPT ({1}) "
      "FROM snapshot s CROSS JOIN version v LEFT JOIN last l ON {3} WHERE NOT coalesce({4}, false)",
      flow.sequence ? "true" : fmt::format("l.{}", kIsDeleteColumn), kSequenceColumn,
      LaterSequenceSql(flow, events[0].type), SameKeysSql(KeysOf(flow)), fmt::join(is_known, " AND "));
}

std::string DeletesOfSnapshotSql(const ast::Flow& flow, const Schema& events, int64_t batch) {
  const std::vector<std::string> keys = KeysOf(flow);
  std::vector<std::string> items{fmt::format("{}, true, false, {}L", LaterSequenceSql(flow, events[0].type), batch)};
  for (const Field& column : events | std::views::drop(kLeadingColumns))
    items.push_back(std::ranges::count(keys, ToLower(column.name)) > 0 ? "l." + Quote(column.name) : "NULL");
  return fmt::format("SELECT {} FROM last l LEFT ANTI JOIN snapshot s ON {} CROSS JOIN version v WHERE NOT l.{}",
                     fmt::join(items, ", "), SameKeysSql(keys), kIsDeleteColumn);
}

}  // namespace

Schema DataColumnsOf(const Schema& events) {
  Schema columns(events.begin() + kLeadingColumns, events.end());
  std::erase_if(columns, [](const Field& column) { return column.name == kOwnSequenceColumn; });
  return columns;
}

std::vector<std::string> ChooseColumns(const ast::ColumnChoice& choice, const Schema& columns) {
  std::vector<std::string> named;
  named.reserve(choice.columns.size());
  for (const ast::Identifier& name : choice.columns)
    named.push_back(
        columns[plan::BindAt(name.position, [&] { return lake::RequireColumn(columns, name.name, "the flow"); })].name);
  if (!choice.is_except) return named;
  std::vector<std::string> others = FieldNames(columns);
  std::erase_if(others, [&](const std::string& name) { return std::ranges::count(named, name) > 0; });
  return others;
}

plan::PlanPtr MakeEvents(const ast::Flow& flow, plan::PlanPtr source, const plan::PlanPtr& version, int64_t batch,
                         const plan::BindContext& context) {
  const Schema given = plan::SchemaOf(*source);
  lake::RefuseDuplicateColumns(given);
  const std::vector<std::string> chosen = ChooseColumns(flow.columns, given);
  RequireKeys(flow, given, chosen);
  const std::vector<plan::NamedColumns> visible{{.columns = source->columns}};
  const auto holds = [&](const ast::ExpressionPtr& condition) {
    const plan::ExpressionPtr no = plan::MakeBoolean(false);
    return condition ? plan::MakeIf(plan::BindPredicate(*condition, visible, context), plan::MakeBoolean(true), no)
                     : no;
  };
  const plan::ExpressionPtr sequence =
      flow.sequence ? plan::BindExpression(*flow.sequence, visible, context) : plan::MakeReference(version->columns[0]);
  RequireOrdered(sequence->type, "a sequence", flow.sequence ? flow.sequence->position : flow.query->position);
  plan::Expressions values{sequence, holds(flow.is_delete), holds(flow.is_truncate),
                           plan::MakeLiteral(Value(batch), TypeId::kLong)};
  std::vector<std::string> names{kSequenceColumn, kIsDeleteColumn, kIsTruncateColumn, kBatchColumn};
  for (const std::string& name : chosen) {
    values.push_back(plan::MakeReference(source->columns[FindField(given, name).value()]));
    names.push_back(name);
  }
  if (flow.sequence && flow.kind == ast::FlowKind::kSnapshots) {
    values.push_back(sequence);
    names.emplace_back(kOwnSequenceColumn);
  }
  if (!flow.sequence) source = plan::MakeJoin(plan::JoinKind::kInner, source, version, plan::MakeBoolean(true));
  return plan::MakeProject(std::move(source), std::move(values), names);
}

plan::PlanPtr EventsOfSnapshot(const ast::Flow& flow, const plan::PlanPtr& snapshot, const plan::PlanPtr& earlier,
                               const plan::PlanPtr& version, const Schema& compared, int64_t batch,
                               const plan::Settings& settings) {
  const Schema events = plan::SchemaOf(*earlier);
  std::string sql = fmt::format("WITH last AS ({}) {}", LastEventsSql("earlier", KeysOf(flow)),
                                UpsertsOfSnapshotSql(flow, events, compared));
  if (!flow.ignores_missing_keys) sql += " UNION ALL " + DeletesOfSnapshotSql(flow, events, batch);
  return plan::BindInternalQuery(sql, {{"snapshot", snapshot}, {"earlier", earlier}, {"version", version}}, settings);
}

plan::PlanPtr FindNullKey(const plan::PlanPtr& events, const std::vector<std::string>& keys) {
  std::string cases =
      fmt::format("WHEN {} IS NULL THEN 'SEQUENCE BY' WHEN {} THEN NULL", kSequenceColumn, kIsTruncateColumn);
  for (const std::string& key : keys)
    cases += fmt::format(" WHEN {} IS NULL THEN {}", Quote(key), QuoteString("the key " + Quote(key)));
  return plan::BindInternalQuery(
      fmt::format("SELECT * FROM (SELECT CASE {} END AS fault FROM events) WHERE fault IS NOT NULL LIMIT 1", cases),
      {{"events", events}}, {});
}

plan::PlanPtr FindRepeatedKey(const plan::PlanPtr& events, const std::vector<std::string>& keys) {
  return plan::BindInternalQuery(
      fmt::format("SELECT to_json(struct({0})) FROM events GROUP BY {0} HAVING count(*) > 1 LIMIT 1", QuoteAll(keys)),
      {{"events", events}}, {});
}

std::vector<std::string> KeysOf(const ast::Flow& flow) {
  std::vector<std::string> keys;
  keys.reserve(flow.keys.size());
  for (const ast::Identifier& key : flow.keys) keys.push_back(ToLower(key.name));
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return keys;
}

std::string SameValueSql(const std::string& left, const std::string& right, const DataType& type) {
  return plan::IsOrdered(type) ? fmt::format("{} <=> {}", left, right)
                               : fmt::format("exact_key({}) <=> exact_key({})", left, right);
}

std::string LastEventsSql(const std::string& events, const std::vector<std::string>& keys) {
  return fmt::format("SELECT * FROM {} QUALIFY row_number() OVER (PARTITION BY {} ORDER BY {} DESC, {}, {} DESC) = 1",
                     events, QuoteAll(keys), kSequenceColumn, kIsDeleteColumn, kBatchColumn);
}

}  // namespace mlv::view
