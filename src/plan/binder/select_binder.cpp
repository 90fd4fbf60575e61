#include "plan/binder/select_binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/binder/call_binder.h"
#include "plan/binder/column_names.h"
#include "plan/binder/generator.h"
#include "plan/binder/grouping.h"
#include "plan/binder/relation_binder.h"
#include "plan/binder/star.h"
#include "plan/binder/time_windows.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/function.h"
#include "plan/transform.h"

namespace mlv::plan {
namespace {

/// Finds a column or alias called `all` in this query, which takes precedence over GROUP BY ALL and ORDER BY ALL.
const Name* FindNameAll(const Names& nearer, const Names& farther) {
  const Scope rest{.names = &farther};
  const Scope scope{.names = &nearer, .next = &rest};
  return FindName(&scope, std::array{std::string("all")}).name;
}

/// Binds one SELECT. It first types every clause over the FROM clause's columns, collecting aggregates and window
/// functions on the way. Then it stacks plan nodes in SQL's order: group, HAVING, generators, windows, QUALIFY, select,
/// DISTINCT, sort.
class SelectBinder {
 public:
  SelectBinder(const ast::Select& select, BoundRelation input, Environment environment)
      : select_(select), environment_(std::move(environment)), input_(std::move(input)) {
    environment_.subqueries = &subqueries_;
  }

  /// Binds a step of a pipe. Afterwards each input column can still be named with its table, even if the step drops it.
  BoundRelation BindAsStep(const std::vector<ast::SortItem>& order_by) {
    keeps_tables_ = true;
    BoundRelation rows{.plan = Bind(order_by), .names = items_};
    if (!aggregates_.empty()) throw Error(ErrorCode::kInvalidQuery, "in a pipe, aggregates belong in AGGREGATE");
    for (size_t index = 0; index < items_.size(); ++index)
      rows.names[index].value = MakeReference(rows.plan->columns[index]);
    return rows;
  }

  PlanPtr Bind(const std::vector<ast::SortItem>& order_by) {
    if (select_.where) input_.plan = MakeFilter(input_.plan, WhereBinder().BindPredicate(*select_.where));
    NameTimeWindow();
    for (const ast::ExpressionPtr& item : select_.items) BindItem(*item);
    if (items_.empty() && !select_.from && environment_.outer == nullptr)
      throw Error(ErrorCode::kInvalidQuery, "the query has no columns");
    if (items_.empty()) ThrowUnsupported("a query without columns");
    Append(aliases_, unnamed_values_);
    if (select_.group_by) BindGroupBy(*select_.group_by);
    if (select_.having) BindHaving(*select_.having);
    if (select_.qualify) qualify_ = GroupBinder("QUALIFY", &input_scope_).BindPredicate(*select_.qualify);
    for (const ast::SortItem& item : order_by) BindSortItem(item);
    if (keeps_tables_) KeepColumnsOfTables();
    if (time_window_.value) input_.plan = AddTimeWindow(input_.plan, time_window_, keys_);
    return Output(AddWindowsAndGenerators(Group()));
  }

 private:
  ExpressionBinder WhereBinder() const {
    return {environment_, {.name = "WHERE", .kind = ClauseKind::kWhere, .scope = &column_scope_}};
  }

  Clause GroupClause(std::string_view name, const Scope* scope) {
    return {.name = name,
            .scope = scope,
            .input_scope = &input_scope_,
            .aggregates = &aggregates_,
            .windows = &windows_,
            .named_windows = &select_.windows,
            .time_window = &time_window_,
            .positions = &positions_};
  }

  ExpressionBinder KeyBinder() {
    return {environment_, {.name = "GROUP BY", .scope = &input_scope_, .time_window = &time_window_}};
  }

  /// Adds the column `window` or `session_window` to the scope of the other clauses, if GROUP BY calls that function.
  void NameTimeWindow() {
    if (!select_.group_by) return;
    for (const ast::ExpressionPtr& key : select_.group_by->keys) {
      const auto* call = std::get_if<ast::Call>(&key->node);
      if (call == nullptr || (call->name != "window" && call->name != "session_window")) continue;
      const ExpressionPtr column = KeyBinder().Bind(*key);
      names_before_window_ = input_.names;
      time_window_.scope = &scope_before_window_;
      for (Name& name : input_.names) name.hidden = name.hidden || EqualsIgnoreCase(name.name, call->name);
      input_.names.push_back({.name = call->name, .value = column, .is_metadata = true});
      return;
    }
  }

  void KeepColumnsOfTables() {
    const Names selected = items_;
    for (Name name : input_.names) {
      const auto is_same = [&](const Name& item) {
        return item.name == name.name && item.qualifier == name.qualifier && AreEquivalent(item.value, name.value);
      };
      if ((name.qualifier.empty() && !name.is_metadata) || std::ranges::any_of(selected, is_same)) continue;
      name.hidden = name.hidden || !name.is_metadata;
      name.is_metadata = name.is_metadata || !name.qualifier.empty();
      items_.push_back(std::move(name));
    }
  }

  /// Binds in the `usual` scope, and retries in the `other` on an error of naming or type. Spark does so for a name
  /// that is both a select item and an input column.
  template <typename BindIn>
  static ExpressionPtr BindInEitherScope(const Scope& usual, const Scope& other, const BindIn& bind) {
    try {
      return bind(&usual);
    } catch (const Error& error) {
      using enum ErrorCode;
      if (error.code() != kAmbiguousReference && error.code() != kFieldNotFound && error.code() != kTypeMismatch) throw;
      try {
        return bind(&other);
      } catch (const Error&) {
        throw Error(error);
      }
    }
  }

  ExpressionBinder GroupBinder(std::string_view name, const Scope* scope) {
    return {environment_, GroupClause(name, scope)};
  }

  void BindItem(const ast::Expression& item) {
    const ExpressionBinder binder = GroupBinder("the select list", &input_scope_);
    if (std::holds_alternative<ast::Star>(item.node)) {
      for (const Name& name : ExpandStar(item, binder)) {
        items_.push_back({.qualifier = keeps_tables_ ? name.qualifier : std::vector<std::string>(),
                          .name = name.name,
                          .value = name.value});
      }
      return;
    }
    const auto* alias = std::get_if<ast::Alias>(&item.node);
    const ast::Expression& value = alias != nullptr ? *alias->operand : item;
    const std::vector<ast::Identifier> names = alias != nullptr ? alias->names : std::vector<ast::Identifier>();
    Names columns;
    if (AsGeneratorCall(value) != nullptr) {
      columns = generators_.emplace_back(BindGenerator(value, names, binder)).outputs;
    } else {
      columns.push_back({.value = BindAt(value.position, [&] { return RequireBoundedSize(binder.Bind(value)); })});
      if (alias == nullptr) columns[0].name = DefaultColumnName(value, binder);
      if (alias == nullptr && !std::holds_alternative<ast::ColumnReference>(value.node))
        Append(unnamed_values_, columns);
      RenameColumns(columns, names);
    }
    Append(items_, columns);
    const auto* path = std::get_if<ast::ColumnReference>(&value.node);
    const bool is_field = path != nullptr && FindName(&input_scope_, path->parts).parts_used < path->parts.size();
    if (alias != nullptr || is_field) Append(aliases_, columns);
  }

  /// Returns the select item that an integer key such as `ORDER BY 2` stands for, or null for any other key.
  ExpressionPtr FindOrdinal(const ast::Expression& key, std::string_view clause) const {
    const auto* literal = std::get_if<ast::Literal>(&key.node);
    if (literal == nullptr || !literal->type.Is(TypeId::kInt)) return nullptr;
    const int64_t ordinal = literal->value.integer();
    if (ordinal >= 1 && ordinal <= std::ssize(items_)) return items_[static_cast<size_t>(ordinal - 1)].value;
    throw Error({.code = ErrorCode::kInvalidQuery,
                 .message = fmt::format("{} {} is outside the select list, which has {}", clause, ordinal,
                                        Counted(std::ssize(items_), "column")),
                 .position = key.position});
  }

  void BindGroupBy(const ast::GroupBy& group_by) {
    const ExpressionBinder binder = KeyBinder();
    for (const ast::ExpressionPtr& written : group_by.keys) {
      const ExpressionPtr item = FindOrdinal(*written, "GROUP BY");
      BindAt(written->position, [&] { AddGroupKey(item ? item : binder.Bind(*written)); });
    }
    if (!group_by.all) return;
    if (const Name* column = FindNameAll(input_.names, aliases_)) {
      AddGroupKey(column->value);
      return;
    }
    for (const Name& item : items_) {
      const bool is_computed_later = aggregates_.IsUsedBy(item.value) || windows_.IsUsedBy(item.value);
      if (!is_computed_later && (aggregates_.empty() || !IsConstant(item.value))) AddGroupKey(item.value);
    }
  }

  void AddGroupKey(const ExpressionPtr& key) {
    const auto makes_key = [&](const BoundGenerator& generator) {
      return MentionsAny(key, {generator.element, generator.position});
    };
    if (aggregates_.IsUsedBy(key) || windows_.IsUsedBy(key) || std::ranges::any_of(generators_, makes_key)) {
      throw Error(ErrorCode::kInvalidQuery, "GROUP BY cannot use an aggregate, a window function or a generator");
    }
    RequireOrdered(ComparableKey(key)->type, "GROUP BY");
    keys_.push_back(key);
  }

  /// Binds HAVING, in which a name means a grouped column first, then an alias, then any other column.
  void BindHaving(const ast::Expression& having) {
    Names grouped = input_.names;
    std::erase_if(grouped, [&](const Name& name) {
      return std::ranges::none_of(keys_, [&](const ExpressionPtr& key) { return AreEquivalent(key, name.value); });
    });
    const Scope alias_scope{.names = &aliases_, .next = &column_scope_};
    const Scope scope{.names = &grouped, .next = &alias_scope};
    having_ = BindInEitherScope(scope, alias_scope, [&](const Scope* names) {
      Clause clause = GroupClause("HAVING", names);
      clause.kind = ClauseKind::kHaving;
      clause.windows = nullptr;
      return ExpressionBinder(environment_, clause).Bind(having);
    });
    // Unlike WHERE, HAVING also accepts a number.
    if (!having_->type.Is(TypeId::kBoolean) && !having_->type.Is(TypeId::kNull) && !having_->type.IsNumeric()) {
      throw Error({.code = ErrorCode::kTypeMismatch,
                   .message = "HAVING needs a BOOLEAN, not " + having_->type.ToSql(),
                   .position = having.position});
    }
    having_ = Coerce(having_, TypeId::kBoolean, environment_.settings());
    if (windows_.IsUsedBy(having_)) {
      throw Error({.code = ErrorCode::kInvalidQuery,
                   .message = "HAVING cannot use a window function",
                   .position = having.position,
                   .hint = "Filter on it with QUALIFY."});
    }
  }

  void BindSortItem(const ast::SortItem& item) {
    const Scope scope{.names = &items_, .next = &column_scope_};
    const ast::Expression& written = *item.expression;
    const auto* name = std::get_if<ast::ColumnReference>(&written.node);
    const bool is_all = name != nullptr && name->parts.size() == 1 && EqualsIgnoreCase(name->parts[0], "all") &&
                        FindNameAll(items_, input_.names) == nullptr;
    const auto add_key = [&](const ExpressionPtr& key) {
      BindAt(written.position, [&] { RequireOrdered(key->type, "ORDER BY"); });
      sort_.keys.push_back(key);
      sort_.order.push_back({.descending = item.descending, .nulls_first = item.nulls_first});
    };
    if (is_all) {
      for (const Name& selected : items_) add_key(selected.value);
      return;
    }
    const ExpressionPtr ordinal = FindOrdinal(written, "ORDER BY");
    const auto bind = [&](const Scope* names) { return GroupBinder("ORDER BY", names).Bind(written); };
    add_key(ordinal ? ordinal : BindInEitherScope(scope, column_scope_, bind));
  }

  /// Refuses an aggregate that reads only an enclosing query's columns. By SQL's rules, that query would compute it.
  void RefuseAggregateOfOuterRows(const ExpressionPtr& call) const {
    const std::set<ColumnId> read = ColumnsIn(call);
    const auto is_read = [&](const Column& column) { return read.contains(column.id); };
    if (environment_.outer != nullptr && !read.empty() && std::ranges::none_of(input_.plan->columns, is_read)) {
      ThrowUnsupported("an aggregate that reads only columns of an enclosing query");
    }
  }

  PlanPtr Group() {
    if (!select_.group_by && !having_ && aggregates_.empty()) return input_.plan;
    for (const ExpressionPtr& call : aggregates_.expressions) RefuseAggregateOfOuterRows(call);
    const auto sets = select_.group_by ? select_.group_by->sets : std::vector<std::vector<size_t>>();
    const Grouping grouping(input_, keys_, sets, aggregates_, positions_);
    const auto lift = [&](ExpressionPtr& expression) { expression = expression ? grouping.Lift(expression) : nullptr; };
    for (Name& item : items_) lift(item.value);
    for (BoundGenerator& generator : generators_) lift(generator.node.array);
    std::ranges::for_each(windows_.expressions, lift);
    std::ranges::for_each(sort_.keys, lift);
    lift(qualify_);
    return having_ ? MakeFilter(grouping.plan(), grouping.Lift(having_)) : grouping.plan();
  }

  PlanPtr AddWindowsAndGenerators(PlanPtr plan) {
    const auto needs_window = [&](const BoundGenerator& generator) { return windows_.IsUsedBy(generator.node.array); };
    const bool windows_first = std::ranges::any_of(generators_, needs_window);
    const auto add_windows = [&] {
      if (windows_.empty()) return;
      for (const ExpressionPtr& call : windows_.expressions) {
        if (!IsOver(call, plan->columns)) ThrowUnsupported("a window that reads columns of an enclosing query");
      }
      plan = MakePlan(Window{windows_.expressions}, Concatenate(plan->columns, windows_.columns), {plan});
    };
    if (windows_first) add_windows();
    for (const BoundGenerator& generator : generators_) plan = generator.Over(plan);
    if (!windows_first) add_windows();
    plan = DrawRandomValuesOnce(std::move(plan));
    return qualify_ ? MakeFilter(std::move(plan), qualify_) : plan;
  }

  /// Computes each random call as a column first. An alias is replaced by its expression, so otherwise `rand() AS r, r
  /// + 1` would draw twice.
  PlanPtr DrawRandomValuesOnce(PlanPtr plan) {
    ComputedColumns draws;
    const auto replace = [&](const ExpressionPtr& part) -> ExpressionPtr {
      if (part->As<Lambda>() != nullptr) return part;
      const auto* call = part->As<Call>();
      return call != nullptr && call->function->volatility == Volatility::kRandom ? draws.Add(part) : nullptr;
    };
    for (Name& item : items_) item.value = Rewrite(item.value, replace);
    for (ExpressionPtr& key : sort_.keys) key = Rewrite(key, replace);
    if (qualify_) qualify_ = Rewrite(qualify_, replace);
    return MakeExtension(std::move(plan), draws.expressions, draws.columns);
  }

  PlanPtr Output(PlanPtr input) {
    ComputedColumns output;
    for (const Name& item : items_) {
      if (select_.distinct) RequireOrdered(item.value->type, "DISTINCT");
      output.expressions.push_back(item.value);
      output.columns.push_back(NewColumn(item.name, item.value->type));
    }
    const Columns selected = output.columns;
    for (ExpressionPtr& key : sort_.keys) key = select_.distinct ? OverOutput(key, output, *input) : output.Add(key);
    PlanPtr plan = MakePlan(Project{output.expressions}, output.columns, {std::move(input)});
    if (select_.distinct) plan = MakeDistinct(std::move(plan));
    if (!sort_.keys.empty()) plan = MakeSort(std::move(plan), sort_.keys, sort_.order);
    return output.columns.size() == selected.size() ? plan : MakeSelection(std::move(plan), selected);
  }

  static ExpressionPtr OverOutput(const ExpressionPtr& key, const ComputedColumns& output, const Plan& input) {
    ExpressionPtr moved = Rewrite(key, [&](const ExpressionPtr& part) { return output.Find(part); });
    if (!MentionsAny(moved, input.columns)) return moved;
    throw Error(ErrorCode::kUnresolvedColumn, "with DISTINCT, ORDER BY can use only what the select list has");
  }

  const ast::Select& select_;
  Environment environment_;
  BoundRelation input_;
  Names items_;
  Names aliases_;
  /// The computed items that have no alias. Their default names serve as aliases in the clauses after the select list.
  Names unnamed_values_;
  const Scope column_scope_{.names = &input_.names, .next = environment_.outer};
  const Scope alias_scope_{.names = &aliases_, .next = environment_.outer};
  const Scope input_scope_{.names = &input_.names, .next = &alias_scope_};
  Names names_before_window_;
  const Scope scope_before_window_{.names = &names_before_window_, .next = environment_.outer};
  TimeWindow time_window_{.scope = &column_scope_};
  bool keeps_tables_ = false;
  std::vector<BoundSubquery> subqueries_;
  ComputedColumns aggregates_;
  ComputedColumns windows_;
  std::vector<BoundGenerator> generators_;
  Expressions keys_;
  ExpressionPtr having_;
  ExpressionPtr qualify_;
  Sort sort_;
  std::map<ExpressionPtr, Position> positions_;
};

}  // namespace

PlanPtr BindSelect(const ast::Select& select, const std::vector<ast::SortItem>& order_by,
                   const Environment& environment) {
  Environment of_from = environment;
  of_from.filters = {select.where};
  BoundRelation input = select.from ? BindRelation(*select.from, of_from) : BoundRelation{.plan = MakeOneRow()};
  if (OutermostSelect* outermost = environment.outermost; outermost != nullptr && outermost->select == &select) {
    if (outermost->input.plan) input = outermost->input;
    outermost->input = input;
  }
  return SelectBinder(select, std::move(input), environment).Bind(order_by);
}

BoundRelation BindSelectAsStep(const ast::Select& select, const std::vector<ast::SortItem>& order_by,
                               const Environment& environment) {
  Environment of_from = environment;
  of_from.filters = {select.where};
  return SelectBinder(select, BindRelation(*select.from, of_from), environment).BindAsStep(order_by);
}

PlanPtr BindOrderBy(PlanPtr input, const std::vector<ast::SortItem>& order_by, const Environment& environment) {
  if (order_by.empty()) return input;
  const ast::Select everything{.items = {std::make_shared<const ast::Expression>(ast::Star{})}};
  Names names = NamesOfColumns(input->columns);
  return SelectBinder(everything, {.plan = std::move(input), .names = std::move(names)}, environment).Bind(order_by);
}

}  // namespace mlv::plan
