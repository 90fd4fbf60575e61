#include "view/history/change_target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "plan/binder.h"
#include "view/history/events.h"
#include "view/history/stream_parts.h"

namespace mlv::view {
namespace {

std::string DescribeChoice(const ast::ColumnChoice& choice) {
  std::set<std::string> names;
  for (const ast::Identifier& column : choice.columns) names.insert(ToLower(column.name));
  return fmt::format("{} {}", choice.is_except, names);
}

/// Builds the query as a chain of steps, each over the one before.
class TargetWriter {
 public:
  TargetWriter(const ast::Flow& flow, const Schema& events)
      : flow_(flow),
        columns_(DataColumnsOf(events)),
        keys_(KeysOf(flow)),
        partition_("PARTITION BY " + QuoteAll(keys_)) {}

  std::string Write(bool has_truncates) {
    if (flow_.kind == ast::FlowKind::kReplaceUsing)
      return fmt::format("SELECT {} FROM events QUALIFY rank() OVER ({} ORDER BY {} DESC) = 1",
                         QuoteAll(FieldNames(columns_)), partition_, kSequenceColumn);
    if (has_truncates) DropTruncated();
    if (flow_.ignored_nulls) FillNulls(*flow_.ignored_nulls);
    return flow_.is_type_2 ? Periods()
                           : fmt::format("SELECT {} FROM ({}) WHERE NOT {}", QuoteAll(FieldNames(columns_)),
                                         LastEventsSql(rows_, keys_), kIsDeleteColumn);
  }

 private:
  void Step(const std::string& sql) { rows_ = "(" + sql + ")"; }
  std::string InOrder() const {
    return fmt::format("{} ORDER BY {}, {} DESC, {}", partition_, kSequenceColumn, kIsDeleteColumn, kBatchColumn);
  }
  bool IsKey(const std::string& name) const { return std::ranges::count(keys_, ToLower(name)) > 0; }

  void DropTruncated() {
    Step(fmt::format(
        "SELECT * FROM events WHERE NOT {0} AND coalesce({1} >= (SELECT max({1}) FROM events WHERE {0}), true)",
        kIsTruncateColumn, kSequenceColumn));
  }

  /// Returns SQL for the last value that is not NULL since the key's last delete. A struct is filled field by field.
  static std::string LastValueSql(const std::string& value, const DataType& type) {
    const auto last = [](const std::string& operand) {
      return fmt::format("last_value(if({}, NULL, {})) IGNORE NULLS OVER life", kIsDeleteColumn, operand);
    };
    if (!type.Is(TypeId::kStruct)) return last(value);
    std::vector<std::string> fields;
    for (const Field& field : type.fields())
      fields.push_back(QuoteString(field.name) + ", " + LastValueSql(value + "." + Quote(field.name), field.type));
    return fmt::format("if({}, named_struct({}), NULL)", last(fmt::format("if({} IS NULL, NULL, true)", value)),
                       fmt::join(fields, ", "));
  }

  /// Fills NULLs from earlier events. Each event's number then replaces its batch, so that later steps break ties
  /// alike.
  void FillNulls(const ast::ColumnChoice& choice) {
    Step(
        fmt::format("SELECT *, row_number() OVER ({0}) AS __mlv_number, count(if({1}, 1, NULL)) OVER ({0} ROWS "
                    "UNBOUNDED PRECEDING) AS __mlv_life FROM {2}",
                    InOrder(), kIsDeleteColumn, rows_));
    const std::vector<std::string> filled = ChooseColumns(choice, columns_);
    std::vector<std::string> items;
    for (const Field& column : columns_) {
      const std::string name = Quote(column.name);
      const bool is_filled = !IsKey(column.name) && std::ranges::count(filled, column.name) > 0;
      items.push_back(is_filled ? fmt::format("{} AS {}", LastValueSql("e." + name, column.type), name) : name);
    }
    Step(
        fmt::format("SELECT {}, {}, __mlv_number AS {}, {} FROM {} e WINDOW life AS ({}, __mlv_life ORDER BY "
                    "__mlv_number ROWS UNBOUNDED PRECEDING)",
                    kSequenceColumn, kIsDeleteColumn, kBatchColumn, fmt::join(items, ", "), rows_, partition_));
  }

  /// Returns the query of SCD type 2. Adjacent upserts with equal tracked columns make one row, with the first one's
  /// sequence and the last one's values.
  std::string Periods() {
    // Of the events with one sequence, only the last counts.
    Step(
        fmt::format("SELECT * FROM {0} QUALIFY NOT (lead({1}) OVER ({2}) <=> {1})", rows_, kSequenceColumn, InOrder()));
    const std::string window = fmt::format("WINDOW w AS ({} ORDER BY {})", partition_, kSequenceColumn);
    std::vector<std::string> goes_on{fmt::format("NOT {0} AND NOT lead({0}) OVER w", kIsDeleteColumn)};
    for (const std::string& name : ChooseColumns(flow_.tracked, columns_)) {
      if (!IsKey(name))
        goes_on.push_back(SameValueSql(Quote(name), fmt::format("lead({}) OVER w", Quote(name)),
                                       columns_[FindField(columns_, name).value()].type));
    }
    // This leaves the deletes and the last event of each run. Each of them starts where the one before it ends.
    Step(
        fmt::format("SELECT *, lead({0}) OVER w AS __mlv_end, first_value({0}) OVER w AS __mlv_first FROM {1} {2} "
                    "QUALIFY NOT coalesce({3}, false)",
                    kSequenceColumn, rows_, window, fmt::join(goes_on, " AND ")));
    Step(
        fmt::format("SELECT *, coalesce(lag(__mlv_end) OVER w, __mlv_first) AS __mlv_start FROM {} {}", rows_, window));
    return fmt::format("SELECT {}, __mlv_start AS __START_AT, __mlv_end AS __END_AT FROM {} WHERE NOT {}",
                       QuoteAll(FieldNames(columns_)), rows_, kIsDeleteColumn);
  }

  const ast::Flow& flow_;
  Schema columns_;
  std::vector<std::string> keys_;
  std::string partition_;
  std::string rows_ = "events";
};

}  // namespace

plan::PlanPtr PlanChangeTarget(const ast::Flow& flow, const plan::PlanPtr& events, bool has_truncates,
                               const plan::Settings& settings) {
  return plan::BindInternalQuery(TargetWriter(flow, plan::SchemaOf(*events)).Write(has_truncates), {{"events", events}},
                                 settings);
}

std::string DescribeChangeTarget(const ast::Flow& flow) {
  return fmt::format("{} {} {} {} {}", flow.kind == ast::FlowKind::kReplaceUsing, KeysOf(flow), flow.is_type_2,
                     DescribeChoice(flow.tracked), flow.ignored_nulls ? DescribeChoice(*flow.ignored_nulls) : "");
}

}  // namespace mlv::view
