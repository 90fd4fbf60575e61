#include "plan/binder/pivot_binder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/value_text.h"
#include "plan/binder/call_binder.h"
#include "plan/binder/column_names.h"
#include "plan/binder/generator.h"
#include "plan/binder/grouping.h"
#include "plan/binder/relation_binder.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// The visible names that none of the expressions uses.
Names NamesNotUsedBy(Names names, const Expressions& expressions) {
  std::erase_if(names, [&](const Name& name) {
    const auto uses_name = [&](const ExpressionPtr& expression) {
      bool found = false;
      Rewrite(expression, [&](const ExpressionPtr& part) {
        found = found || AreEquivalent(part, name.value);
        return nullptr;
      });
      return found;
    };
    return name.hidden || name.is_metadata || std::ranges::any_of(expressions, uses_name);
  });
  return names;
}

/// Binds an expression that may have an alias. The result's name is empty if it has none.
Name BindNamed(const ast::Expression& expression, const ExpressionBinder& binder) {
  const auto* alias = std::get_if<ast::Alias>(&expression.node);
  if (alias == nullptr) return {.value = binder.Bind(expression)};
  return {.name = alias->names[0].name, .value = binder.Bind(*alias->operand)};
}

ExpressionPtr MakeTuple(const Expressions& values, const Settings& settings) {
  Expressions arguments;
  for (const ExpressionPtr& value : values)
    Append(arguments, {MakeString(fmt::format("col{}", arguments.size())), value});
  return MakeCall("named_struct", std::move(arguments), settings);
}

/// Binds one value of PIVOT's IN list. Returns the name of its column, and the condition that a row has that value.
Name BindPivotValue(const ast::Expression& written, const ExpressionPtr& column, const ExpressionBinder& binder) {
  const Name value = BindNamed(written, binder);
  const std::optional<Value> constant = EvaluateConstant(value.value);
  if (!constant || !CanCast(value.value->type, column->type, CastMode::kLegacy)) {
    throw Error({.code = ErrorCode::kTypeMismatch,
                 .message = "a value of PIVOT must be a literal " + column->type.ToSql(),
                 .position = written.position});
  }
  const Settings& settings = binder.settings();
  const TimeZone zone = TimeZone::Get(settings.time_zone);
  return {.name = value.name.empty() ? FormatValue(*constant, value.value->type, zone) : value.name,
          .value = MakeCall("<=>", {column, Coerce(value.value, column->type, settings)}, settings)};
}

/// Rewrites `item`, which refers to aggregates in `written`, to refer to copies of them that are filtered by
/// `condition`. The copies are added to `filtered`.
ExpressionPtr RestrictToRows(const ExpressionPtr& item, const ComputedColumns& written, const ExpressionPtr& condition,
                             ComputedColumns& filtered) {
  return Rewrite(item, [&](const ExpressionPtr& part) -> ExpressionPtr {
    const auto* column = part->As<ColumnReference>();
    const auto found = std::ranges::find(written.columns, column != nullptr ? column->id : 0, &Column::id);
    if (found == written.columns.end()) return nullptr;
    const auto index = static_cast<size_t>(found - written.columns.begin());
    return filtered.Add(FilterAggregates(written.expressions[index], condition));
  });
}

Names BindPivotAggregates(const ast::Pivot& pivot, const ExpressionBinder& binder) {
  Names items;
  for (const ast::ExpressionPtr& written : pivot.aggregates) {
    Name& item = items.emplace_back(BindNamed(*written, binder));
    if (item.name.empty()) item.name = DefaultColumnName(*written, binder);
    if (!binder.clause().aggregates->IsUsedBy(item.value)) {
      throw Error(
          {.code = ErrorCode::kInvalidQuery, .message = "PIVOT needs an aggregate", .position = written->position});
    }
  }
  return items;
}

/// Makes `first`, `last` and their like skip NULL, as they do on Spark's slower route for PIVOT.
ExpressionPtr SkippingNulls(const ExpressionPtr& aggregate) {
  if (aggregate->As<AggregateCall>()->call.function->pick == Pick::kNone) return aggregate;
  return FilterAggregates(aggregate, MakeCall("isnotnull", {aggregate->children[0]}));
}

/// Projects the names, which keep their qualifiers.
BoundRelation ProjectAsRelation(PlanPtr input, Names names) {
  PlanPtr plan = ProjectNames(std::move(input), names);
  for (size_t index = 0; index < names.size(); ++index) names[index].value = MakeReference(plan->columns[index]);
  return {.plan = std::move(plan), .names = std::move(names)};
}

Expressions ValuesOf(const Names& names) {
  Expressions values;
  for (const Name& name : names) values.push_back(name.value);
  return values;
}

/// Binds one group of UNPIVOT's IN list. Returns its label, followed by the values of its columns.
Expressions BindUnpivotGroup(const ast::UnpivotGroup& group, size_t width, const ExpressionBinder& binder) {
  if (group.columns.size() != width) {
    throw Error({.code = ErrorCode::kColumnCountMismatch,
                 .message = fmt::format("each group of UNPIVOT needs {} columns", width),
                 .position = group.columns[0]->position});
  }
  std::string label;
  for (const ast::ExpressionPtr& column : group.columns) {
    label += (label.empty() ? "" : "_") + DefaultColumnName(*column, binder);
  }
  return Concatenate({MakeString(group.alias ? group.alias->name : label)}, binder.BindAll(group.columns));
}

}  // namespace

BoundRelation BindPivot(const ast::Pivot& pivot, const Environment& environment) {
  const Settings& settings = environment.settings();
  const BoundRelation input = BindRelation(*pivot.input, environment);
  const Scope scope{.names = &input.names, .next = environment.outer};
  const ExpressionBinder row_binder(environment, {.name = "this part of PIVOT", .scope = &scope});
  ComputedColumns written;
  const Names items = BindPivotAggregates(
      pivot,
      ExpressionBinder(environment, {.name = "PIVOT", .scope = &scope, .input_scope = &scope, .aggregates = &written}));
  const Expressions columns = row_binder.BindAll(pivot.columns);
  const ExpressionPtr column = columns.size() == 1 ? columns[0] : MakeTuple(columns, settings);
  Names output = NamesNotUsedBy(input.names, Concatenate(columns, written.expressions));
  const Expressions keys = ValuesOf(output);

  // Spark takes a quicker route for these types, on which a value that no row has gives NULL even for count().
  const bool absent_is_null = std::ranges::all_of(
      items, [](const Name& item) { return item.value->type.IsNumeric() || item.value->type.Is(TypeId::kBoolean); });
  if (!absent_is_null) std::ranges::transform(written.expressions, written.expressions.begin(), SkippingNulls);
  ComputedColumns aggregates;
  for (const ast::ExpressionPtr& value : pivot.values) {
    const Name match = BindPivotValue(*value, column, row_binder);
    for (const Name& item : items) {
      ExpressionPtr cell = RestrictToRows(item.value, written, match.value, aggregates);
      if (absent_is_null) {
        const ExpressionPtr rows = aggregates.Add(FilterAggregates(MakeCall("count", {}), match.value));
        cell = MakeIf(MakeCall(">", {rows, MakeInt(0)}), cell, MakeNull(cell->type));
      }
      output.push_back({.name = items.size() == 1 ? match.name : match.name + "_" + item.name, .value = cell});
    }
  }
  const std::map<ExpressionPtr, Position> no_positions;
  const Grouping grouping(input, keys, {}, aggregates, no_positions);
  for (Name& name : output) name.value = grouping.Lift(name.value);
  return ProjectAsRelation(grouping.plan(), output);
}

BoundRelation BindUnpivot(const ast::Unpivot& unpivot, const Environment& environment) {
  const Settings& settings = environment.settings();
  const BoundRelation input = BindRelation(*unpivot.input, environment);
  const Scope scope{.names = &input.names, .next = environment.outer};
  const ExpressionBinder binder(environment, {.name = "UNPIVOT", .scope = &scope});
  Expressions tuples;
  for (const ast::UnpivotGroup& group : unpivot.groups) {
    tuples.push_back(MakeTuple(BindUnpivotGroup(group, unpivot.value_columns.size(), binder), settings));
  }
  Names output = NamesNotUsedBy(input.names, tuples);
  const DataType type = CoerceToCommonType(tuples, settings, "the columns of UNPIVOT", StringPromotion::kRefused);
  const Generate node{.array = MakeCall("array", tuples, settings)};
  const BoundGenerator generator{
      .node = node, .element = NewColumn("group", type), .position = NewColumn("pos", TypeId::kInt)};
  const ExpressionPtr element = MakeReference(generator.element);
  output.push_back({.name = unpivot.name_column.name, .value = MakeFieldAccess(element, 0)});
  Expressions present;
  for (const ast::Identifier& column : unpivot.value_columns) {
    output.push_back({.name = column.name, .value = MakeFieldAccess(element, present.size() + 1)});
    present.push_back(MakeCall("isnotnull", {output.back().value}));
  }
  const PlanPtr rows = generator.Over(input.plan);
  return ProjectAsRelation(unpivot.include_nulls ? rows : MakeFilter(rows, MakeCall("or", present)), output);
}

}  // namespace mlv::plan
