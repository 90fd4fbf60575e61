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

bool IsRandomCall(const Expression& expression) {
  const auto* call = expression.As<Call>();
  return call != nullptr && call->function->volatility == Volatility::kRandom;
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
    if (select_.where) BindWhere(*select_.where);
    NameTimeWindow();
    for (const ast::ExpressionPtr& item : select_.items) BindItem(*item);
    if (items_.empty() && !select_.from && environment_.outer == nullptr)
      throw Error(ErrorCode::kInvalidQuery, "the query has no columns");
    if (items_.empty()) ThrowUnsupported("a query without columns");
    Append(aliases_, later_aliases_);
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

  /// Binds WHERE. Its random terms get a filter of their own, so that the others can still move into joins and scans.
  void BindWhere(const ast::Expression& where) {
    ExpressionPtr condition = WhereBinder().BindPredicate(where);
    if (AnyOf(condition, IsRandomCall)) {
      Expressions fixed;
      Expressions random;
      for (const ExpressionPtr& term : SplitConjunction(condition))
        (AnyOf(term, IsRandomCall) ? random : fixed).push_back(term);
      input_.plan = MakeFilter(input_.plan, MakeConjunction(fixed));
      condition = MakeConjunction(random);
    }
    input_.plan = KeepRowsWhere(condition, input_.plan);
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
      if (!name.hidden && !name.is_metadata) name.hidden = name.is_metadata = true;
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
        Append(later_aliases_, columns);
      RenameColumns(columns, names);
    }
    Append(items_, columns);
    const auto* path = std::get_if<ast::ColumnReference>(&value.node);
    const bool is_field = path != nullptr && FindName(&input_scope_, path->parts).parts_used < path->parts.size();
    if (alias == nullptr && !is_field) return;
    for (const Name& name : columns)
      (IsCallWithoutParentheses(ToLower(name.name)) ? later_aliases_ : aliases_).push_back(name);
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
    if (!group_by.sets.empty()) SeparateAliasedKeys();
    if (!group_by.all) return;
    if (const Name* column = FindNameAll(input_.names, aliases_)) {
      AddGroupKey(column->value);
      return;
    }
    bool has_constant = false;
    for (const Name& item : items_) {
      has_constant = has_constant || IsConstant(item.value);
      const bool is_computed_later = aggregates_.IsUsedBy(item.value) || windows_.IsUsedBy(item.value);
      if (!is_computed_later && (aggregates_.empty() || !IsConstant(item.value))) AddGroupKey(item.value);
    }
    // A constant is a key too. That matters only without other keys, where it makes an empty input give no row.
    if (has_constant && keys_.empty()) AddGroupKey(MakeBoolean(true));
  }

  /// In grouping sets, an alias is a key of its own, which is NULL in the sets that lack it. So it becomes a column of
  /// the input where it could be mistaken for another key or for an equal constant.
  void SeparateAliasedKeys() {
    for (Name& alias : aliases_) {
      const ExpressionPtr value = alias.value;
      const auto is_twin = [&](const ExpressionPtr& key) { return key != value && AreEquivalent(key, value); };
      if (std::ranges::count(keys_, value) == 0 || !IsOver(value, input_.plan->columns)) continue;
      if (value->As<Literal>() == nullptr && std::ranges::none_of(keys_, is_twin)) continue;
      const Column column = NewColumn(alias.name, value->type);
      input_.plan = MakeExtension(input_.plan, {value}, {column});
      alias.value = MakeReference(column);
      std::ranges::replace(keys_, value, alias.value);
      for (Name& item : items_) item.value = item.value == value ? alias.value : item.value;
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

  bool IsKey(const ExpressionPtr& value) const {
    return std::ranges::any_of(keys_, [&](const ExpressionPtr& key) { return AreEquivalent(key, value); });
  }

  /// Binds the expression over the input's columns alone. Returns null unless that gives a key of GROUP BY.
  ExpressionPtr FindKey(const ast::Expression& written) const {
    try {
      const ExpressionPtr value = WhereBinder().Bind(written);
      return IsKey(value) ? value : nullptr;
    } catch (const Error&) {
      return nullptr;
    }
  }

  /// Binds HAVING, in which a name means a column within a key first, then an alias, then any other column.
  void BindHaving(const ast::Expression& having) {
    Names grouped = input_.names;
    std::erase_if(grouped, [&](const Name& name) { return !IsKey(name.value); });
    const auto hides_column = [&](const Name& alias) {
      const auto is_hidden = [&](const Name& name) { return EqualsIgnoreCase(name.name, alias.name); };
      return std::ranges::any_of(input_.names, is_hidden);
    };
    const Scope alias_scope{.names = &aliases_, .next = &column_scope_};
    const Scope scope{.names = &grouped, .next = &alias_scope};
    having_ = BindInEitherScope(scope, alias_scope, [&](const Scope* names) {
      Clause clause = GroupClause("HAVING", names);
      clause.kind = ClauseKind::kHaving;
      clause.windows = nullptr;
      if (std::ranges::any_of(aliases_, hides_column))
        clause.find_key = [this](const ast::Expression& written) { return FindKey(written); };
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
    lift(having_);
    return KeepRowsWhere(having_, grouping.plan());
  }

  PlanPtr AddWindowsAndGenerators(PlanPtr plan) {
    const auto needs_window = [&](const BoundGenerator& generator) { return windows_.IsUsedBy(generator.node.array); };
    const bool windows_first = std::ranges::any_of(generators_, needs_window);
    const auto add_windows = [&] {
      if (windows_.empty()) return;
      for (ExpressionPtr& call : windows_.expressions) {
        DrawRandomValuesOnce(call, plan);
        if (!IsOver(call, plan->columns)) ThrowUnsupported("a window that reads columns of an enclosing query");
      }
      plan = MakePlan(Window{windows_.expressions}, Concatenate(plan->columns, windows_.columns), {plan});
    };
    if (windows_first) add_windows();
    for (BoundGenerator& generator : generators_) {
      DrawRandomValuesOnce(generator.node.array, plan);
      plan = generator.Over(plan);
    }
    if (!windows_first) add_windows();
    for (Name& item : items_) DrawRandomValuesOnce(item.value, plan);
    for (ExpressionPtr& key : sort_.keys) DrawRandomValuesOnce(key, plan);
    return KeepRowsWhere(qualify_, std::move(plan));
  }

  PlanPtr KeepRowsWhere(ExpressionPtr condition, PlanPtr plan) {
    if (!condition) return plan;
    DrawRandomValuesOnce(condition, plan);
    return MakeFilter(std::move(plan), std::move(condition));
  }

  /// Whether the expression is a random call, or the value of an alias with such a call in a lambda.
  bool IsDraw(const ExpressionPtr& expression) const {
    if (IsRandomCall(*expression)) return true;
    const auto is_random_lambda = [](const Expression& part) {
      return part.As<Lambda>() != nullptr && AnyOf(part.children[0], IsRandomCall);
    };
    return std::ranges::count(aliases_, expression, &Name::value) > 0 && AnyOf(expression, is_random_lambda);
  }

  /// Makes the expression read its random values from columns, which it adds to the plan. An alias is replaced by its
  /// expression, so otherwise `rand() AS r, r + 1` would draw twice. A lambda's own calls draw for each element.
  void DrawRandomValuesOnce(ExpressionPtr& expression, PlanPtr& plan) {
    const auto find_drawn = [&](const ExpressionPtr& part) { return draws_.Find(part); };
    expression = Rewrite(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
      if (ExpressionPtr drawn = find_drawn(part)) return drawn;
      if (part->As<Lambda>() != nullptr) return Rewrite(part, find_drawn);
      if (!IsDraw(part)) return nullptr;
      const ExpressionPtr value = Rewrite(part, find_drawn);
      ExpressionPtr drawn = draws_.Add(part);
      plan = MakeExtension(plan, {value}, {draws_.columns.back()});
      return drawn;
    });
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
  /// The names that serve as aliases only in the clauses after the select list: the default names of computed items,
  /// and aliases such as `user`, which within the list mean the function.
  Names later_aliases_;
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
  ComputedColumns draws_;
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
