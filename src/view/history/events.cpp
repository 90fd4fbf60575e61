#include "view/history/events.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/columns.h"
#include "plan/binder.h"
#include "plan/binder/scope.h"
#include "plan/coercion.h"
#include "view/history/stream_parts.h"

namespace mlv::view {
namespace {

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

/// Returns the query of the upserts: a row of the snapshot `s` counts unless its key's last event `l` says the same.
std::string UpsertsOfSnapshotSql(const ast::Flow& flow, const Schema& events, const Schema& compared) {
  std::vector<std::string> is_known{fmt::format("NOT l.{}", kIsDeleteColumn)};
  if (flow.sequence) {
    is_known.push_back(fmt::format("l.{0} >= s.{0}", kSequenceColumn));
  } else {
    for (const Field& column : compared)
      is_known.push_back(SameValueSql("s." + Quote(column.name), "l." + Quote(column.name), column.type));
  }
  // A key that comes back must do so after its delete, even if its own sequence has not moved.
  return fmt::format(
      "SELECT if(l.{0} AND l.{1} >= s.{1}, greatest(l.{1}, CAST(v.version AS {2})), s.{1}), s.* EXCEPT ({1}) "
      "FROM snapshot s CROSS JOIN version v LEFT JOIN last l ON {3} WHERE NOT coalesce({4}, false)",
      kIsDeleteColumn, kSequenceColumn, events[0].type.ToSql(), SameKeysSql(KeysOf(flow)),
      fmt::join(is_known, " AND "));
}

std::string DeletesOfSnapshotSql(const ast::Flow& flow, const Schema& events, int64_t batch) {
  const std::vector<std::string> keys = KeysOf(flow);
  std::vector<std::string> items{fmt::format("CAST(v.version AS {}), true, false, {}L", events[0].type.ToSql(), batch)};
  for (const Field& column : DataColumnsOf(events))
    items.push_back(std::ranges::count(keys, ToLower(column.name)) > 0 ? "l." + Quote(column.name) : "NULL");
  return fmt::format("SELECT {} FROM last l LEFT ANTI JOIN snapshot s ON {} CROSS JOIN version v WHERE NOT l.{}",
                     fmt::join(items, ", "), SameKeysSql(keys), kIsDeleteColumn);
}

}  // namespace

Schema DataColumnsOf(const Schema& events) { return {events.begin() + 4, events.end()}; }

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
