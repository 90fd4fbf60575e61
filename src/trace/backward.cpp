#include "trace/backward.h"

#include <algorithm>
#include <map>

#include "base/append.h"
#include "incremental/lookup.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/transform.h"
#include "plan/volatility.h"

namespace mlv::trace {
namespace {

using ColumnIds = std::set<plan::ColumnId>;

plan::Columns Among(plan::Columns columns, const ColumnIds& ids) {
  std::erase_if(columns, [&](const plan::Column& column) { return !ids.contains(column.id); });
  return columns;
}

/// Selects `columns`, or a constant if there are none, since a plan needs at least one column.
plan::PlanPtr Keep(const plan::PlanPtr& rows, plan::Columns columns) {
  return columns.empty() ? plan::MakeProject(rows, {plan::MakeInt(1)}, {"one"})
                         : plan::MakeSelection(rows, std::move(columns));
}

bool OnlyRenames(const plan::Expressions& values) {
  return std::ranges::all_of(values, [](const auto& value) { return value->template As<plan::ColumnReference>(); });
}

/// Whether the call's value for a row depends on no row that is ordered after it.
bool LooksOnlyBack(const plan::ExpressionPtr& call) {
  const auto& window = std::get<plan::WindowCall>(call->node);
  const plan::Reach reach = std::get<plan::AggregateCall>(call->children[0]->node).call.function->reach;
  if (window.order.empty() || reach == plan::Reach::kLaterRows) return false;
  if (reach != plan::Reach::kFrame || !window.frame) return true;
  const Value& end = window.frame->end.offset;
  return !end.is_null() && window.frame->offset_type.IsIntegral() && end.integer() <= 0;
}

/// Walks a plan from its root to its scans. Each Step takes some rows of a node, and finds the rows of its inputs that
/// produced them. Within a correlated subquery, rows also have the columns of enclosing queries that the node reads.
class BackwardTracer {
 public:
  BackwardTracer(std::map<plan::TablePtr, plan::TablePtr> originals, ColumnIds random, Finder& finder)
      : originals_(std::move(originals)), random_(std::move(random)), finder_(finder) {}

  void Follow(const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    if (!rows) return;
    const plan::Columns outer = Among(rows->columns, plan::OuterColumns(node));
    const plan::PlanPtr held = finder_.Hold(Keep(rows, Concatenate(node->columns, outer)));
    if (held) std::visit([&](const auto& kind) { Step(kind, node, held); }, node->node);
  }

  /// Returns the rows of `input`, an input of `node`, for which `values` equal the `columns` of a `wanted` row.
  plan::PlanPtr RowsBelow(const plan::PlanPtr& node, plan::PlanPtr input, const plan::Expressions& values,
                          const plan::PlanPtr& wanted, const plan::Columns& columns) {
    const plan::Columns outer = Among(wanted->columns, plan::OuterColumns(node));
    if (!outer.empty()) {
      input = plan::MakeJoin(plan::JoinKind::kInner, plan::MakeDistinct(plan::MakeSelection(wanted, outer)), input,
                             plan::MakeBoolean(true), !plan::OuterColumns(input).empty());
    }
    plan::Expressions compared;
    plan::Columns computed;
    plan::Columns sources;
    for (size_t index = 0; index < values.size(); ++index) {
      if (random_.contains(columns[index].id)) continue;
      compared.push_back(values[index]);
      computed.push_back(plan::NewColumn("value", values[index]->type));
      sources.push_back(columns[index]);
    }
    const plan::PlanPtr found = finder_.Matching(plan::MakeExtension(input, compared, computed),
                                                 plan::MakeReferences(Concatenate(computed, outer)), wanted,
                                                 plan::MakeReferences(Concatenate(sources, outer)));
    return finder_.Hold(Keep(found, input->columns));
  }

  Provenance& result() { return result_; }

 private:
  void Step(const plan::Values&, const plan::PlanPtr& node, const plan::PlanPtr& rows) { FollowSubqueries(node, rows); }
  void Step(const plan::Range&, const plan::PlanPtr&, const plan::PlanPtr&) {}
  void Step(const plan::RecursionStep&, const plan::PlanPtr&, const plan::PlanPtr&) {}

  void Step(const plan::Scan& scan, const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    if (!originals_.contains(scan.table)) return;
    const plan::TablePtr& table = originals_.at(scan.table);
    auto found = std::ranges::find(result_.rows, table, [](const auto& entry) { return entry.first; });
    if (found == result_.rows.end()) found = result_.rows.emplace(found, table, nullptr);
    // Within a subquery, a row comes once for each outer row.
    const plan::PlanPtr once = finder_.Matching(node, plan::MakeReferences(OnlyAddresses(node)->columns), rows,
                                                plan::MakeReferences(OnlyAddresses(node)->columns));
    const bool is_repeated = finder_.Count(plan::MakeDistinct(OnlyAddresses(rows))) < finder_.Count(rows);
    found->second = finder_.Hold(MergeByAddress(found->second, is_repeated ? once : rows));
  }

  /// Filter, Sort, Limit, Distinct and Generate pass on the rows of their input.
  template <typename Kind>
  void Step(const Kind&, const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    Descend(node, node->inputs[0], rows);
  }

  void Step(const plan::Project& project, const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    plan::Expressions values = project.expressions;
    plan::PlanPtr input = node->inputs[0];
    // Each step reads the tables again, so projections that only rename are folded into this one.
    while (const auto* below = input->As<plan::Project>()) {
      if (!OnlyRenames(below->expressions) || std::ranges::any_of(values, plan::HasSubquery)) break;
      for (plan::ExpressionPtr& value : values) value = plan::Substitute(value, input->columns, below->expressions);
      input = input->inputs[0];
    }
    Descend(node, input, RowsBelow(node, input, values, rows, node->columns));
  }

  void Step(const plan::Aggregate& aggregate, const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    const plan::PlanPtr& input = node->inputs[0];
    if (aggregate.grouping_sets.empty())
      Descend(node, input, RowsBelow(node, input, aggregate.keys, rows, node->columns));
    for (const std::vector<size_t>& set : aggregate.grouping_sets) {
      plan::Expressions keys;
      plan::Columns columns;
      plan::Expressions is_of_set;
      for (size_t key = 0; key < aggregate.keys.size(); ++key) {
        const plan::ExpressionPtr lacks_key =
            plan::MakeReference(node->columns[node->columns.size() - aggregate.keys.size() + key]);
        const bool has_key = std::ranges::count(set, key) > 0;
        is_of_set.push_back(has_key ? plan::MakeIsNotTrue(lacks_key) : lacks_key);
        if (!has_key) continue;
        keys.push_back(aggregate.keys[key]);
        columns.push_back(node->columns[key]);
      }
      if (const plan::PlanPtr groups = finder_.Hold(plan::MakeFilter(rows, plan::MakeConjunction(is_of_set))))
        Descend(node, input, RowsBelow(node, input, keys, groups, columns));
    }
  }

  void Step(const plan::Window& window, const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    const plan::PlanPtr& input = node->inputs[0];
    plan::PlanPtr found;
    for (const plan::ExpressionPtr& call : window.calls) {
      const auto first = call->children.begin() + 1;
      const plan::Expressions keys(first,
                                   first + static_cast<ptrdiff_t>(call->As<plan::WindowCall>()->partition_count));
      plan::Columns columns;
      for (const plan::ExpressionPtr& key : keys) columns.push_back(plan::NewColumn("key", key->type));
      plan::PlanPtr partitions = RowsBelow(node, input, keys, plan::MakeExtension(rows, keys, columns), columns);
      if (partitions && LooksOnlyBack(call) && plan::OuterColumns(node).empty())
        partitions = UpToWanted(partitions, call, keys, rows);
      found = UnionAll(found, partitions);
    }
    Descend(node, input, finder_.Hold(found));
  }

  /// Narrows whole window partitions to the rows that the call orders no later than a wanted row.
  plan::PlanPtr UpToWanted(const plan::PlanPtr& partitions, const plan::ExpressionPtr& call,
                           const plan::Expressions& keys, const plan::PlanPtr& wanted) {
    plan::Expressions children = call->children;
    children[0] = plan::MakeCall("rank", {});
    const plan::Column rank = plan::NewColumn("rank", children[0]->type);
    plan::WindowCall ordering = std::get<plan::WindowCall>(call->node);
    ordering.frame.reset();
    const plan::PlanPtr ranked =
        finder_.Hold(plan::MakePlan(plan::Window{{plan::MakeExpression(ordering, rank.type, std::move(children))}},
                                    Concatenate(partitions->columns, {rank}), {partitions}));
    plan::Columns own = partitions->columns;
    std::erase_if(own, [&](const plan::Column& column) {
      return random_.contains(column.id) || std::ranges::count(wanted->columns, column.id, &plan::Column::id) == 0;
    });
    const plan::PlanPtr last =
        plan::MakeAggregate(finder_.Matching(ranked, plan::MakeReferences(own), wanted, plan::MakeReferences(own)),
                            keys, {plan::MakeCall("max", {plan::MakeReference(rank)})});
    plan::Expressions terms;
    for (const plan::ExpressionPtr& key : keys)
      terms.push_back(plan::MakeCall("<=>", {key, plan::MakeReference(last->columns[terms.size()])}));
    terms.push_back(plan::MakeCall("<=", plan::MakeReferences({rank, last->columns.back()})));
    return plan::MakeSelection(plan::MakeJoin(plan::JoinKind::kSemi, ranked, last, plan::MakeConjunction(terms)),
                               partitions->columns);
  }

  void Step(const plan::SetOperation& operation, const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    const size_t count = operation.kind == plan::SetOperator::kExcept ? 1 : node->inputs.size();
    for (const plan::PlanPtr& branch : std::span(node->inputs).first(count))
      Follow(branch, RowsBelow(node, branch, plan::MakeReferences(branch->columns), rows, node->columns));
  }

  /// All rows that a recursion reads are included, since any of them may lead to a wanted row.
  void Step(const plan::Recursion&, const plan::PlanPtr& node, const plan::PlanPtr&) {
    for (const plan::TablePtr& table : plan::TablesRead(node)) {
      const plan::PlanPtr scan = plan::MakeScan(table);
      Follow(scan, scan);
    }
  }

  void Step(const plan::Join& join, const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    const plan::PlanPtr& left = node->inputs[0];
    const plan::PlanPtr& right = node->inputs[1];
    const plan::ExpressionPtr condition = join.condition ? join.condition : plan::MakeBoolean(true);
    if (join.kind == plan::JoinKind::kSemi || join.kind == plan::JoinKind::kAnti) {
      Follow(left, rows);
      if (join.kind == plan::JoinKind::kSemi) Follow(right, Partners(rows, right, condition));
      return;
    }
    const bool is_full = join.kind == plan::JoinKind::kFull;
    Follow(left, is_full || join.kind == plan::JoinKind::kRight ? Unpadded(rows, left, right, condition) : rows);
    Follow(right, is_full || join.kind == plan::JoinKind::kLeft ? Unpadded(rows, right, left, condition) : rows);
    FollowSubqueries(node, rows);
  }

  /// Returns the rows of an outer join in which `side` had a match, and records the keys of the rest as missing.
  plan::PlanPtr Unpadded(const plan::PlanPtr& rows, const plan::PlanPtr& side, const plan::PlanPtr& other,
                         const plan::ExpressionPtr& condition) {
    plan::Expressions terms;
    for (const plan::ExpressionPtr& value : plan::MakeReferences(side->columns))
      terms.push_back(plan::MakeCall("isnull", {value}));
    terms.push_back(plan::MakeIsNotTrue(condition));
    const plan::ExpressionPtr is_padded = plan::MakeConjunction(std::move(terms));
    if (const plan::PlanPtr padded = finder_.Hold(plan::MakeFilter(rows, is_padded))) {
      ColumnIds read = plan::ColumnsIn(condition);
      read.merge(plan::OuterColumns(side));
      MissingMatch& missing = result_.missing.emplace_back();
      missing.keys = plan::MakeDistinct(Keep(padded, Among(other->columns, read)));
      for (const plan::TablePtr& table : plan::TablesRead(side))
        missing.tables.push_back(originals_.contains(table) ? originals_.at(table) : table);
    }
    return plan::MakeFilter(rows, plan::MakeIsNotTrue(is_padded));
  }

  /// The rows of `other`, which may be correlated, that meet the condition together with one of `rows`.
  plan::PlanPtr Partners(const plan::PlanPtr& rows, const plan::PlanPtr& other, const plan::ExpressionPtr& condition) {
    ColumnIds read = plan::ColumnsIn(condition);
    read.merge(plan::OuterColumns(other));
    const plan::PlanPtr probes = finder_.Hold(plan::MakeDistinct(Keep(rows, Among(rows->columns, read))));
    if (plan::OuterColumns(other).empty())
      return incremental::LookupJoin(plan::JoinKind::kInner, probes, other, condition, finder_.workspace());
    const plan::PlanPtr join = plan::MakeJoin(plan::JoinKind::kInner, probes, other, plan::MakeBoolean(true), true);
    return plan::MakeFilter(incremental::EvaluateOnProbes(join, probes, finder_.workspace()), condition);
  }

  void Descend(const plan::PlanPtr& node, const plan::PlanPtr& input, const plan::PlanPtr& rows) {
    if (!rows) return;
    result_.is_found = true;
    Follow(input, rows);
    FollowSubqueries(node, rows);
  }

  void FollowSubqueries(const plan::PlanPtr& node, const plan::PlanPtr& rows) {
    for (const plan::ExpressionPtr& value : plan::ExpressionsOf(*node)) {
      plan::AnyOf(value, [&](const plan::Expression& part) {
        if (const auto* subquery = part.As<plan::Subquery>()) {
          plan::Expressions terms;
          for (const plan::ExpressionPtr& operand : part.children)
            terms.push_back(plan::MakeCall("=", {operand, plan::MakeReference(subquery->plan->columns[terms.size()])}));
          Follow(subquery->plan, Partners(rows, subquery->plan, plan::MakeConjunction(std::move(terms))));
        }
        return false;
      });
    }
  }

  /// Maps each table that is scanned with addresses to the original table in the query.
  std::map<plan::TablePtr, plan::TablePtr> originals_;
  ColumnIds random_;
  Finder& finder_;
  Provenance result_;
};

}  // namespace

Provenance FindProvenance(const plan::PlanPtr& query, const plan::PlanPtr& wanted, Finder& finder) {
  std::map<plan::TablePtr, plan::TablePtr> originals;
  plan::PlanTransform add_addresses([&](const plan::PlanPtr& /*original*/, const plan::PlanPtr& node) {
    const auto* scan = node->As<plan::Scan>();
    const plan::PlanPtr rows = scan != nullptr ? ScanWithAddresses(*scan->table) : nullptr;
    if (!rows) return node;
    originals[std::get<plan::Scan>(rows->node).table] = scan->table;
    return plan::MakePlan(plan::Project{plan::MakeReferences(WithoutAddresses(rows)->columns)}, node->columns, {rows});
  });
  // The projection on top makes sure that the query gives the wanted rows at all.
  const plan::PlanPtr root = plan::MakeCopy(add_addresses.Apply(plan::PruneColumns(query)));
  BackwardTracer backtracker(std::move(originals), FindVolatileColumns(root, plan::Volatility::kRandom), finder);
  backtracker.Follow(root, Renamed(wanted, root->columns));
  return std::move(backtracker.result());
}

}  // namespace mlv::trace
