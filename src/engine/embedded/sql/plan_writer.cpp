#include "engine/embedded/sql/plan_writer.h"

#include <fmt/format.h>

#include <array>

#include "base/append.h"
#include "base/error_code.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "duck/quoting.h"
#include "engine/embedded/delta_scan.h"
#include "engine/embedded/file_scan.h"
#include "engine/embedded/memory_table.h"
#include "engine/embedded/sql/expression_writer.h"
#include "engine/embedded/sql/inlining_limit.h"
#include "engine/embedded/sql/raising.h"
#include "engine/embedded/sql/workarounds.h"
#include "engine/index/indexed_scan.h"
#include "engine/scan_conditions.h"
#include "engine/shared_plans.h"
#include "engine/sql_lists.h"
#include "plan/transform.h"
#include "plan/used_columns.h"

namespace mlv::engine {
namespace {

/// The FROM and WHERE clauses of a SELECT, over which each used column of a node can be named.
struct Source {
  std::string from;
  std::string where;
  /// The SELECT inside `from`, if that is a subquery with exactly the node's used columns. DuckDB's time to plan a
  /// small query grows with its subqueries, so this text is used directly wherever it can be.
  std::string select;
  /// Whether a projection that only passes its input's columns on was omitted from the SQL.
  bool lacks_projection = false;

  std::string Text() const { return where.empty() ? " FROM " + from : fmt::format(" FROM {} WHERE {}", from, where); }
};

/// SQL has no empty select list.
std::string SelectList(const Texts& items) { return "SELECT " + (items.empty() ? "1" : CommaList(items)); }

std::string Aliased(const std::string& value, const plan::Column& column) {
  const std::string name = ColumnName(column.id);
  return value == name ? name : fmt::format("{} AS {}", value, name);
}

/// Spark groups -0.0 as 0.0. DuckDB puts them in one group too, but may show either.
std::string WithoutNegativeZero(const std::string& value, const DataType& type) {
  return type.IsFloating() ? fmt::format("({} + {})", value, duck::Literal(Value(0.0), type)) : value;
}

/// Combines the selects by a set operation as a balanced tree, since DuckDB's parser recurses on the depth.
std::string CombineEvenly(std::span<const std::string> selects, std::string_view operation) {
  if (selects.size() == 1) return selects[0];
  const size_t half = selects.size() / 2;
  return fmt::format("({}) {} ({})", CombineEvenly(selects.first(half), operation), operation,
                     CombineEvenly(selects.subspan(half), operation));
}

/// Returns SQL that gives `count`, or raises `refusal` if it is above the limit.
std::string UpToLimit(std::string_view count, int64_t limit, const Error& refusal) {
  return fmt::format("CASE WHEN {0} <= {1} THEN {0} ELSE error({2}) END", count, limit,
                     duck::StringLiteral(refusal.what()));
}

class PlanWriter {
 public:
  PlanWriter(const Query& query, duck::Database& database)
      : root_(WithWorkarounds(query.plan)),
        used_(plan::UsedColumns(root_)),
        scan_conditions_(FindScanConditions(root_)),
        expressions_(database, query.clock_micros, [this](const plan::PlanPtr& plan) { return Select(plan); }),
        inlining_(database) {}

  std::string Write() {
    Texts definitions;
    for (const plan::PlanPtr& shared : FindSharedPlans(root_)) {
      const std::string name = expressions_.NewName("shared");
      definitions.push_back(fmt::format("{} AS MATERIALIZED ({})", name, Select(shared)));
      shared_names_[shared.get()] = name;
    }
    return WithClauseSql(definitions) + Select(root_);
  }

 private:
  bool IsUsed(const plan::Column& column) const { return used_.contains(column.id); }

  plan::Columns UsedAmong(plan::Columns columns) const {
    std::erase_if(columns, [&](const plan::Column& column) { return !IsUsed(column); });
    return columns;
  }

  Texts UsedNames(const plan::Columns& columns) const {
    Texts names;
    for (const plan::Column& column : columns) {
      if (IsUsed(column)) names.push_back(ColumnName(column.id));
    }
    return names;
  }

  /// Returns the select items for the node's used columns from `first` on, which `values` define.
  Texts UsedItems(const plan::Plan& node, const plan::Expressions& values, size_t first) {
    Texts items;
    for (size_t index = 0; index < values.size(); ++index) {
      const plan::Column& column = node.columns[first + index];
      if (IsUsed(column)) items.push_back(Aliased(expressions_.Write(values[index]), column));
    }
    return items;
  }

  std::string Select(const plan::PlanPtr& node) { return SelectFrom(SourceOf(node), UsedNames(node->columns), *node); }

  std::string SelectFrom(Source source, const Texts& names, const plan::Plan& node) const {
    const bool is_same = !source.select.empty() && source.where.empty() && names == UsedNames(node.columns);
    return is_same ? std::move(source.select) : SelectList(names) + source.Text();
  }

  Source Nested(const std::string& select) { return {fmt::format("({}) AS {}", select, expressions_.NewName("t"))}; }

  /// Names the select's columns by their positions.
  Source Nested(const std::string& select, const plan::Columns& columns) {
    return Renamed("(" + select + ")", columns);
  }

  Source Renamed(const std::string& table, const plan::Columns& columns) {
    Texts names;
    for (const plan::Column& column : columns) names.push_back(ColumnName(column.id));
    return {
        fmt::format("{} AS {}{}", table, expressions_.NewName("t"), names.empty() ? "" : "(" + CommaList(names) + ")")};
  }

  Source SourceOf(const plan::PlanPtr& node) {
    if (const auto shared = shared_names_.find(node.get()); shared != shared_names_.end()) return {shared->second};
    return std::visit([&](const auto& kind) { return Write(*node, kind); }, node->node);
  }

  Source WriteScan(const plan::Plan& node, const DeltaSource& table, const plan::WantedKeys* wanted) {
    std::vector<size_t> positions;
    for (size_t column = 0; column < node.columns.size(); ++column) {
      if (IsUsed(node.columns[column])) positions.push_back(column);
    }
    positions = InScanOrder(table, std::move(positions));
    plan::Columns columns;
    for (const size_t position : positions) columns.push_back(node.columns[position]);
    const auto files = delta::SelectFiles(table.snapshot()->metadata(), table.files(), scan_conditions_[&node]);
    duck::Database& database = expressions_.database();
    return Nested(wanted == nullptr ? ScanOfFilesSql(table, files, positions, database)
                                    : IndexedScanSql(table, files, positions, *wanted, database),
                  columns);
  }

  Source Write(const plan::Plan& node, const plan::Scan& scan) {
    const Overloaded write{
        [&](const DeltaSource* table) { return WriteScan(node, *table, scan.wanted.get()); },
        [&](const MemoryTable* table) { return Renamed(table->name().back(), node.columns); },
        [&](const FileSource* table) { return Nested(FileScanSql(*table), node.columns); },
        [](auto /*other*/) -> Source { ThrowInternal("the embedded engine is to scan rows that it cannot reach"); }};
    return std::visit(write, TableStorage(*scan.table).form);
  }

  Source Write(const plan::Plan& node, const plan::Values& values) {
    const plan::Columns columns = UsedAmong(node.columns);
    if (columns.empty()) return Nested(fmt::format("SELECT 1 FROM range({})", values.rows.size()));
    Texts rows;
    for (const plan::Expressions& row : values.rows) {
      Texts cells;
      for (size_t index = 0; index < row.size(); ++index) {
        if (IsUsed(node.columns[index])) cells.push_back(expressions_.Write(row[index]));
      }
      rows.push_back("(" + CommaList(cells) + ")");
    }
    if (!rows.empty()) return Nested("VALUES " + CommaList(rows), columns);
    Texts nulls;
    for (const plan::Column& column : columns) nulls.push_back(duck::Literal(Value(), column.type));
    return Nested(SelectList(nulls) + " WHERE FALSE", columns);
  }

  Source Write(const plan::Plan& node, const plan::Range& range) {
    return Nested(fmt::format("SELECT * FROM range({}, {}, {})", range.start, range.end, range.step), node.columns);
  }

  Source Write(const plan::Plan& node, const plan::Filter& filter) {
    Source source = SourceOf(node.inputs[0]);
    // If it shared a WHERE clause with the conditions below the projection, this one might see rows that those remove.
    if (source.lacks_projection && (CanRaise(filter.predicate) || plan::HasSubquery(filter.predicate)))
      source = Nested(SelectList(UsedNames(node.columns)) + source.Text());
    source.where += (source.where.empty() ? "" : " AND ") + expressions_.WriteCondition(filter.predicate, node.inputs);
    return source;
  }

  Source Write(const plan::Plan& node, const plan::Project& project) {
    Source input = SourceOf(node.inputs[0]);
    Texts items;
    for (size_t index = 0; index < node.columns.size(); ++index) {
      const plan::Column& column = node.columns[index];
      if (IsUsed(column)) items.push_back(Aliased(WriteColumn(column, project.expressions[index]), column));
    }
    input.lacks_projection = items == UsedNames(node.inputs[0]->columns);
    if (input.lacks_projection) return input;
    std::string select = SelectList(items) + input.Text();
    return {.from = Nested(select).from, .select = std::move(select)};
  }

  std::string WriteColumn(const plan::Column& column, const plan::ExpressionPtr& value) {
    const auto* copied = value->As<plan::ColumnReference>();
    if (copied == nullptr) return inlining_.Define(column, expressions_.Write(value));
    inlining_.Inherit(column, copied->id);
    return expressions_.Write(value);
  }

  Source Write(const plan::Plan& node, const plan::Join& join) {
    constexpr std::array<std::string_view, 6> kWords = {"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"};
    const std::string left = LeftSideOf(node, join);
    std::string right = Select(node.inputs[1]);
    std::string condition = expressions_.WriteCondition(join.condition, node.inputs);
    // DuckDB's lateral left join takes only comparisons in ON.
    if (join.lateral) right = fmt::format("SELECT * FROM ({}) WHERE {}", right, std::exchange(condition, "TRUE"));
    return {fmt::format("{} {} JOIN {}{} ON {}", left, kWords.at(static_cast<size_t>(join.kind)),
                        join.lateral ? "LATERAL " : "", Nested(right).from, condition)};
  }

  /// DuckDB reorders the joins within one FROM clause, by guesses, but none across subqueries. So each join gets a
  /// subquery, except a product, whose conditions DuckDB may yet find above it, and the input of a semi or anti join,
  /// which can only gain from an early filter.
  std::string LeftSideOf(const plan::Plan& node, const plan::Join& join) {
    const plan::PlanPtr& input = node.inputs[0];
    const auto* earlier = shared_names_.contains(input.get()) ? nullptr : input->As<plan::Join>();
    const bool stays_in_clause =
        earlier != nullptr && (join.kind == plan::JoinKind::kSemi || join.kind == plan::JoinKind::kAnti ||
                               plan::AreEquivalent(earlier->condition, plan::MakeBoolean(true)));
    return stays_in_clause ? SourceOf(input).from : Nested(Select(input)).from;
  }

  Source Write(const plan::Plan& node, const plan::Aggregate& aggregate) {
    const Source source = SourceOf(node.inputs[0]);
    Texts inputs = UsedNames(node.inputs[0]->columns);
    Texts keys;
    Texts items = UsedItems(node, aggregate.aggregates, aggregate.keys.size());
    for (size_t index = 0; index < aggregate.keys.size(); ++index) {
      const plan::ExpressionPtr& key = aggregate.keys[index];
      keys.push_back(expressions_.NewName("key"));
      const std::string value = WithoutNegativeZero(WriteColumn(node.columns[index], key), key->type);
      inputs.push_back(fmt::format("{} AS {}", value, keys.back()));
      const auto has_key = [&](const std::vector<size_t>& set) { return std::ranges::count(set, index) > 0; };
      const bool is_grouped = aggregate.grouping_sets.empty() || std::ranges::any_of(aggregate.grouping_sets, has_key);
      items.push_back(Aliased(is_grouped ? keys.back() : duck::Literal(Value(), key->type), node.columns[index]));
      if (aggregate.grouping_sets.empty()) continue;
      const plan::Column& flag = node.columns[aggregate.keys.size() + aggregate.aggregates.size() + index];
      items.push_back(Aliased(is_grouped ? fmt::format("GROUPING({}) = 1", keys.back()) : "TRUE", flag));
    }
    // In a correlated subquery, DuckDB may lose the one row of an empty input, unless the aggregate has a count.
    if (keys.empty()) items.emplace_back("count(*)");
    const Source input = Nested(SelectList(inputs) + source.Text());
    // In Spark, not even the empty set gives a row when there is no input.
    const char* having = aggregate.grouping_sets.empty() ? "" : " HAVING count(*) > 0";
    return Nested(SelectList(items) + input.Text() + GroupBySql(keys, aggregate.grouping_sets) + having);
  }

  Source Write(const plan::Plan& node, const plan::Window& window) {
    const plan::Columns& inputs = node.inputs[0]->columns;
    const Texts items = Concatenate(UsedNames(inputs), UsedItems(node, window.calls, inputs.size()));
    return Nested(SelectList(items) + SourceOf(node.inputs[0]).Text());
  }

  Source Write(const plan::Plan& node, const plan::Generate& generate) {
    const plan::Columns& inputs = node.inputs[0]->columns;
    const std::string array = expressions_.NewName("array");
    const Source input =
        Nested(SelectList(Concatenate(UsedNames(inputs), {expressions_.Write(generate.array) + " AS " + array})) +
               SourceOf(node.inputs[0]).Text());
    const auto unnest = [&](const std::string& list) {
      return generate.outer ? fmt::format("unnest(CASE WHEN len({}) > 0 THEN {} ELSE [NULL] END)", array, list)
                            : fmt::format("unnest({})", list);
    };
    Texts items = Concatenate(UsedNames(inputs), {Aliased(unnest(array), node.columns[inputs.size()])});
    if (IsUsed(node.columns.back())) {
      items.push_back(
          Aliased(fmt::format("CAST({} AS INTEGER)", unnest("range(len(" + array + "))")), node.columns.back()));
    }
    return Nested(SelectList(items) + input.Text());
  }

  std::string SelectAsKeys(const plan::PlanPtr& node) {
    Texts items;
    for (const plan::Column& column : node->columns) {
      items.push_back(Aliased(WithoutNegativeZero(ColumnName(column.id), column.type), column));
    }
    return SelectList(items) + SourceOf(node).Text();
  }

  Source Write(const plan::Plan& node, const plan::Distinct&) {
    return Nested(fmt::format("SELECT DISTINCT * FROM ({})", SelectAsKeys(node.inputs[0])));
  }

  void InheritColumns(const plan::Plan& node, const plan::Plan& branch) {
    for (size_t index = 0; index < node.columns.size(); ++index)
      inlining_.Inherit(node.columns[index], branch.columns[index].id);
  }

  Source WriteUnionAll(const plan::Plan& node) {
    Texts selects;
    for (const plan::PlanPtr& input : node.inputs) {
      Texts items;
      for (size_t index = 0; index < node.columns.size(); ++index) {
        if (IsUsed(node.columns[index])) items.push_back(ColumnName(input->columns[index].id));
      }
      selects.push_back(SelectFrom(SourceOf(input), items, *input));
      InheritColumns(node, *input);
    }
    return Nested(CombineEvenly(selects, "UNION ALL"), UsedAmong(node.columns));
  }

  Source Write(const plan::Plan& node, const plan::SetOperation& operation) {
    if (operation.kind == plan::SetOperator::kUnion && operation.all) return WriteUnionAll(node);
    Texts selects;
    for (const plan::PlanPtr& input : node.inputs) {
      selects.push_back(SelectAsKeys(input));
      InheritColumns(node, *input);
    }
    const std::string all = operation.all ? " ALL" : "";
    if (operation.kind == plan::SetOperator::kExcept) {
      const std::string removed = CombineEvenly(std::span(selects).subspan(1), "UNION ALL");
      return Nested(fmt::format("({}) EXCEPT{} ({})", selects[0], all, removed), node.columns);
    }
    const std::string word = operation.kind == plan::SetOperator::kUnion ? "UNION" : "INTERSECT";
    return Nested(CombineEvenly(selects, word + all), node.columns);
  }

  Source Write(const plan::Plan& node, const plan::Sort& sort) {
    const std::string rows = SelectList(UsedNames(node.columns)) + SourceOf(node.inputs[0]).Text();
    return Nested(rows + " ORDER BY " + expressions_.WriteOrder(sort.keys, sort.order));
  }

  Source Write(const plan::Plan& node, const plan::Limit& limit) {
    const std::string count = limit.count ? fmt::format(" LIMIT {}", *limit.count) : "";
    return Nested(fmt::format("{}{} OFFSET {}", Select(node.inputs[0]), count, limit.offset));
  }

  /// Each row carries its depth and its number among all rows so far, so that a recursion without end stops as Spark's
  /// does. Rows are numbered as they stream by, which also stops a single step that explodes.
  Source Write(const plan::Plan& node, const plan::Recursion& recursion) {
    constexpr int kDeepestRecursion = 100;
    constexpr int64_t kMostRecursionRows = 10'000'000;
    const std::string depth = UpToLimit(
        "depth + 1", kDeepestRecursion,
        Error(ErrorCode::kRecursionLimit, fmt::format("a recursion went deeper than {} levels", kDeepestRecursion)));
    const std::string total =
        UpToLimit("total + row_number() OVER ()", kMostRecursionRows,
                  Error(ErrorCode::kRecursionRowLimit,
                        fmt::format("the steps of a recursion gave more than {}", Counted(kMostRecursionRows, "row"))));
    const std::string names = CommaList(UsedNames(node.columns));
    return Nested(fmt::format(
        "WITH RECURSIVE recursion_{0}({1}, depth, total) AS (SELECT *, 1, CAST(0 AS BIGINT) FROM ({2}) UNION ALL "
        "SELECT step.*, {4}, {5} FROM ({3}) AS step, (SELECT max(depth) AS depth, max(total) AS total FROM "
        "recursion_{0}){6}) SELECT {1} FROM recursion_{0} WHERE depth > 0 AND total >= 0",
        recursion.id, names, Select(node.inputs[0]), Select(node.inputs[1]), depth, total,
        recursion.enough_steps ? fmt::format(" WHERE depth < {}", *recursion.enough_steps) : ""));
  }

  Source Write(const plan::Plan& node, const plan::RecursionStep& step) {
    return Nested(fmt::format("SELECT * EXCLUDE (depth, total) FROM recursion_{}", step.id), node.columns);
  }

  plan::PlanPtr root_;
  std::unordered_set<plan::ColumnId> used_;
  std::map<const plan::Plan*, std::vector<delta::Condition>> scan_conditions_;
  std::map<const plan::Plan*, std::string> shared_names_;
  ExpressionWriter expressions_;
  InliningLimit inlining_;
};

}  // namespace

std::string WriteQuery(const Query& query, duck::Database& database) { return PlanWriter(query, database).Write(); }

}  // namespace mlv::engine
