#include "engine/spark/plan_sql.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/append.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "engine/scan_conditions.h"
#include "engine/shared_plans.h"
#include "engine/spark/aggregate_sql.h"
#include "engine/spark/expression_sql.h"

namespace mlv::engine::spark {
namespace {

/// SQL has no empty select list.
std::string SelectSql(const Texts& items, const std::string& from) {
  return fmt::format("SELECT {} FROM {}", items.empty() ? "1" : CommaList(items), from);
}

std::string Named(const std::string& value, const plan::Column& column) {
  return value == ColumnName(column) ? value : fmt::format("{} AS {}", value, ColumnName(column));
}

/// Each Write gives a SELECT with the node's columns, in order and under their names.
class PlanSql {
 public:
  PlanSql(const plan::Settings& settings, int64_t clock_micros, const ScanWriter::TextStore& store_text)
      : job_{.settings = settings},
        scans_(job_, store_text),
        expressions_(clock_micros, settings.ansi, [this](const plan::PlanPtr& plan) { return Select(plan); }) {}

  std::string WriteRoot(const plan::PlanPtr& root) {
    scan_conditions_.merge(FindScanConditions(root));
    Texts definitions;
    for (const plan::PlanPtr& shared : FindSharedPlans(root)) {
      const std::string name = NewName("mlv_shared");
      definitions.push_back(fmt::format("{} AS ({})", name, Select(shared)));
      shared_names_[shared.get()] = name;
    }
    return WithClauseSql(definitions) + Select(root);
  }

  std::string WriteText(const QueryText& text) {
    job_.functions = text.functions;
    Texts definitions;
    for (const auto& [name, rows] : text.sources) {
      Texts items;
      for (const plan::Column& column : rows->columns)
        items.push_back(ColumnName(column) + " AS " + Quote(column.name));
      definitions.push_back(fmt::format("{} AS ({})", Quote(name), SelectSql(items, Nested(WriteRoot(rows)))));
    }
    return fmt::format("{}SELECT * FROM ({}\n)", WithClauseSql(definitions), text.sql);
  }

  PlannedJob Finish(std::string sql) {
    job_.sql = std::move(sql);
    return {.job = job_, .bytes_read = scans_.bytes()};
  }

 private:
  std::string NewName(std::string_view prefix) { return fmt::format("{}{}", prefix, ++name_count_); }

  std::string Select(const plan::PlanPtr& node) {
    if (const auto shared = shared_names_.find(node.get()); shared != shared_names_.end())
      return "SELECT * FROM " + shared->second;
    return std::visit([&](const auto& kind) { return Write(*node, kind); }, node->node);
  }

  std::string Nested(const std::string& select) { return fmt::format("({}) AS {}", select, NewName("t")); }
  std::string From(const plan::Plan& node, size_t input = 0) { return Nested(Select(node.inputs[input])); }

  /// Names the select's columns by their positions.
  std::string Renamed(const std::string& select, const plan::Columns& columns) {
    const Texts names = ColumnNames(columns);
    return SelectSql(names, Nested(select) + (names.empty() ? "" : Fill("({*})", names)));
  }

  std::string Write(const plan::Plan& node, const plan::Scan& scan) {
    const Overloaded select{[&](const DeltaSource* table) { return scans_.Write(*table, scan_conditions_[&node]); },
                            [&](const HeldFiles* table) { return scans_.Write(*table); },
                            [&](const TextTable* table) { return WriteText(table->query()); },
                            [](auto /*other*/) -> std::string {
                              ThrowInternal("Spark is to scan rows that only the embedded engine has");
                            }};
    return Renamed(std::visit(select, TableStorage(*scan.table).form), node.columns);
  }

  std::string Write(const plan::Plan& node, const plan::Values& values) {
    if (node.columns.empty()) return fmt::format("SELECT 1 FROM range(0, {}, 1, 1)", values.rows.size());
    Texts rows;
    bool has_only_literals = true;
    for (const plan::Expressions& row : values.rows) {
      rows.push_back(CommaList(expressions_.WriteAll(row)));
      for (const plan::ExpressionPtr& cell : row) has_only_literals &= cell->As<plan::Literal>() != nullptr;
    }
    if (rows.empty()) {
      for (const plan::Column& column : node.columns) rows.push_back(Named(LiteralSql(Value(), column.type), column));
      return fmt::format("SELECT {} WHERE FALSE", CommaList(rows));
    }
    // VALUES would spread a lone struct over several columns.
    const bool is_table = has_only_literals && (node.columns.size() > 1 || !node.columns[0].type.Is(TypeId::kStruct));
    return Renamed(is_table ? fmt::format("VALUES ({})", fmt::join(rows, "), ("))
                            : fmt::format("SELECT {}", fmt::join(rows, " UNION ALL SELECT ")),
                   node.columns);
  }

  std::string Write(const plan::Plan& node, const plan::Range& range) {
    return Renamed(fmt::format("SELECT * FROM range({}, {}, {})", range.start, range.end, range.step), node.columns);
  }

  std::string Write(const plan::Plan& node, const plan::Filter& filter) {
    return fmt::format("SELECT * FROM {} WHERE {}", From(node), expressions_.WriteCondition(filter.predicate));
  }

  std::string Write(const plan::Plan& node, const plan::Project& project) {
    Texts items;
    for (const plan::ExpressionPtr& value : project.expressions)
      items.push_back(Named(expressions_.Write(value), node.columns[items.size()]));
    return SelectSql(items, From(node));
  }

  std::string Write(const plan::Plan& node, const plan::Join& join) {
    constexpr std::array<std::string_view, 6> kWords = {"INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"};
    return SelectSql(
        ColumnNames(node.columns),
        fmt::format("{} {} JOIN {}{} ON {}", From(node), kWords.at(static_cast<size_t>(join.kind)),
                    join.lateral ? "LATERAL " : "", From(node, 1), expressions_.WriteCondition(join.condition)));
  }

  std::string WithInputs(const plan::Plan& node, const AggregateWriter& calls) {
    if (calls.inputs().empty()) return From(node);
    return Nested(SelectSql(Concatenate(ColumnNames(node.inputs[0]->columns), calls.inputs()), From(node)));
  }

  std::string Write(const plan::Plan& node, const plan::Aggregate& aggregate) {
    AggregateWriter calls(expressions_);
    Texts keys;
    Texts items;
    Texts flags;
    for (const plan::ExpressionPtr& key : aggregate.keys) {
      const auto has_key = [&](const std::vector<size_t>& set) { return std::ranges::count(set, keys.size()) > 0; };
      const bool is_grouped = aggregate.grouping_sets.empty() || std::ranges::any_of(aggregate.grouping_sets, has_key);
      keys.push_back(calls.AddInput(expressions_.Write(key)));
      items.push_back(is_grouped ? keys.back() : LiteralSql(Value(), key->type));
      if (!aggregate.grouping_sets.empty()) flags.push_back(is_grouped ? "grouping(" + keys.back() + ") = 1" : "TRUE");
    }
    for (const plan::ExpressionPtr& call : aggregate.aggregates) items.push_back(calls.WriteAggregate(*call));
    Append(items, flags);
    const std::string groups = GroupBySql(keys, aggregate.grouping_sets);
    return Renamed(SelectSql(items.empty() ? Texts{"count(1)"} : items, WithInputs(node, calls) + groups),
                   node.columns);
  }

  std::string Write(const plan::Plan& node, const plan::Window& window) {
    AggregateWriter calls(expressions_);
    Texts items = ColumnNames(node.inputs[0]->columns);
    for (const plan::ExpressionPtr& call : window.calls)
      items.push_back(Named(calls.WriteWindow(*call), node.columns[items.size()]));
    return SelectSql(items, WithInputs(node, calls));
  }

  std::string Write(const plan::Plan& node, const plan::Generate& generate) {
    const plan::Column& element = node.columns[node.columns.size() - 2];
    const plan::Expression& array = *generate.array;
    if (plan::IsCallOf(array, "array") && array.children.size() == 1 && IsCallOf(*array.children[0], "json_fields"))
      return WriteJsonTuple(node, element, *array.children[0]);
    // A generator takes no subquery.
    AggregateWriter calls(expressions_);
    const std::string input = calls.AddInput(expressions_.Write(generate.array));
    return SelectSql(ColumnNames(node.columns),
                     fmt::format("{} LATERAL VIEW {}posexplode({}) {} AS {}, {}", WithInputs(node, calls),
                                 generate.outer ? "OUTER " : "", input, NewName("t"), ColumnName(node.columns.back()),
                                 ColumnName(element)));
  }

  /// The binder has made json_tuple an array of one struct.
  std::string WriteJsonTuple(const plan::Plan& node, const plan::Column& element, const plan::Expression& fields) {
    Texts names;
    while (names.size() + 1 < fields.children.size()) names.push_back(NewName("field"));
    const Texts made{Named(CastSql(Fill("struct({*})", names), element.type), element),
                     Named("0", node.columns.back())};
    return SelectSql(Concatenate(ColumnNames(node.inputs[0]->columns), made),
                     fmt::format("{} LATERAL VIEW json_tuple({}) {} AS {}", From(node),
                                 CommaList(expressions_.WriteAll(fields.children)), NewName("t"), CommaList(names)));
  }

  std::string Write(const plan::Plan& node, const plan::Distinct& /*distinct*/) {
    return "SELECT DISTINCT * FROM " + From(node);
  }

  std::string Write(const plan::Plan& node, const plan::SetOperation& operation) {
    constexpr std::array<std::string_view, 3> kWords = {"UNION", "INTERSECT", "EXCEPT"};
    Texts selects;
    for (const plan::PlanPtr& input : node.inputs) selects.push_back(Select(input));
    const std::string between =
        fmt::format(") {}{} (", kWords.at(static_cast<size_t>(operation.kind)), operation.all ? " ALL" : "");
    return Renamed(fmt::format("({})", fmt::join(selects, between)), node.columns);
  }

  std::string Write(const plan::Plan& node, const plan::Sort& sort) {
    Texts keys;
    for (size_t index = 0; index < sort.keys.size(); ++index) {
      // Spark would take a number for a column's position.
      if (sort.keys[index]->As<plan::Literal>() == nullptr)
        keys.push_back(OrderSql(expressions_.Write(sort.keys[index]), sort.order[index]));
    }
    return "SELECT * FROM " + From(node) + (keys.empty() ? "" : " ORDER BY " + CommaList(keys));
  }

  std::string Write(const plan::Plan& node, const plan::Limit& limit) {
    constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();
    return fmt::format("SELECT * FROM {}{}{}", From(node),
                       limit.count ? fmt::format(" LIMIT {}", std::min(*limit.count, kLargest - limit.offset)) : "",
                       limit.offset > 0 ? fmt::format(" OFFSET {}", limit.offset) : "");
  }

  std::string Write(const plan::Plan& node, const plan::Recursion& recursion) {
    return "SELECT * FROM " + Nested(fmt::format("WITH RECURSIVE mlv_recursion{0}({1}) AS (({2}) UNION ALL ({3})) "
                                                 "SELECT * FROM mlv_recursion{0}",
                                                 recursion.id, CommaList(ColumnNames(node.columns)),
                                                 Select(node.inputs[0]), Select(node.inputs[1])));
  }

  std::string Write(const plan::Plan& node, const plan::RecursionStep& step) {
    return Renamed(fmt::format("SELECT * FROM mlv_recursion{}", step.id), node.columns);
  }

  Job job_;
  ScanWriter scans_;
  ExpressionWriter expressions_;
  std::map<const plan::Plan*, std::vector<delta::Condition>> scan_conditions_;
  std::map<const plan::Plan*, std::string> shared_names_;
  int name_count_ = 0;
};

}  // namespace

PlannedJob PlanJob(const Query& query, const plan::Settings& settings, const ScanWriter::TextStore& store_text) {
  PlanSql writer(settings, query.clock_micros, store_text);
  return writer.Finish(writer.WriteRoot(query.plan));
}

Job PlanJob(const QueryText& text, const plan::Settings& settings, const ScanWriter::TextStore& store_text) {
  PlanSql writer(settings, NowMicros(), store_text);
  return writer.Finish(writer.WriteText(text)).job;
}

}  // namespace mlv::engine::spark
