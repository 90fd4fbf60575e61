#include "plan/binder/grouping.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"
#include "plan/plan.h"

namespace mlv::plan {
namespace {

bool IsGroupingCall(const Expression& aggregate) {
  return aggregate.As<AggregateCall>()->call.function->name.starts_with("grouping");
}

using PartConversion = std::function<ExpressionPtr(const ExpressionPtr& part, const DataType& type)>;

/// Applies `convert` to each element, map value or field of a nested value, passing it the matching part of `type`.
ExpressionPtr ConvertParts(const ExpressionPtr& value, const DataType& type, const PartConversion& convert) {
  if (!type.Is(TypeId::kStruct)) {
    return CallWithLambda(type.Is(TypeId::kMap) ? "transform_values" : "transform", value, type.fields().size() - 1,
                          [&](const ExpressionPtr& part) { return convert(part, type.fields().back().type); });
  }
  const Schema& fields = type.fields();
  const ExpressionPtr converted =
      MakeStruct(fields, [&](size_t index) { return convert(MakeFieldAccess(value, index), fields[index].type); });
  return MakeIf(MakeCall("isnull", {value}), MakeNull(converted->type), converted);
}

ExpressionPtr WithSortedEntries(const ExpressionPtr& value, const DataType& type) {
  if (!type.Contains(TypeId::kMap)) return value;
  const ExpressionPtr converted = ConvertParts(value, type, WithSortedEntries);
  return type.Is(TypeId::kMap) ? MakeCall("array_sort", {MakeCall("map_entries", {converted})}) : converted;
}

ExpressionPtr WithMapsAgain(const ExpressionPtr& key, const DataType& type) {
  if (!type.Contains(TypeId::kMap)) return key;
  return ConvertParts(type.Is(TypeId::kMap) ? MakeCall("map_from_entries", {key}) : key, type, WithMapsAgain);
}

}  // namespace

ExpressionPtr ComparableKey(const ExpressionPtr& key) { return WithSortedEntries(key, key->type); }

Grouping::Grouping(const BoundRelation& input, const Expressions& keys, const std::vector<std::vector<size_t>>& sets,
                   const ComputedColumns& aggregates, const std::map<ExpressionPtr, Position>& positions)
    : input_(input), positions_(positions) {
  std::vector<size_t> places;
  for (const ExpressionPtr& key : keys) {
    places.push_back(AddKey(ComparableKey(key)));
    if (key->type.Contains(TypeId::kMap))
      keys_with_maps_.emplace_back(key, WithMapsAgain(MakeReference(keys_.columns[places.back()]), key->type));
  }
  Aggregate node{.keys = keys_.expressions};
  for (const std::vector<size_t>& set : sets) {
    std::set<size_t> members;
    for (const size_t member : set) members.insert(places[member]);
    node.grouping_sets.emplace_back(members.begin(), members.end());
  }
  const size_t flag_count = sets.empty() ? 0 : keys_.columns.size();
  Columns flags;
  while (flags.size() < flag_count) flags.push_back(NewColumn("absent", TypeId::kBoolean));

  Columns columns = keys_.columns;
  ComputedColumns grouping_values;
  for (size_t index = 0; index < aggregates.expressions.size(); ++index) {
    const ExpressionPtr& call = aggregates.expressions[index];
    if (IsGroupingCall(*call)) {
      grouping_values.expressions.push_back(GroupingValue(*call, flags));
      grouping_values.columns.push_back(aggregates.columns[index]);
    } else {
      node.aggregates.push_back(call);
      columns.push_back(aggregates.columns[index]);
    }
  }
  plan_ = MakePlan(std::move(node), Concatenate(std::move(columns), flags), {input.plan});
  plan_ = MakeExtension(plan_, grouping_values.expressions, grouping_values.columns);
}

size_t Grouping::AddKey(const ExpressionPtr& key) {
  if (const std::optional<size_t> known = keys_.IndexOf(key)) return *known;
  keys_.Add(key);
  // A column keeps its id, so that subqueries which refer to it need no rewriting.
  const auto* column = key->As<ColumnReference>();
  if (column != nullptr && std::ranges::count(input_.plan->columns, column->id, &Column::id) > 0) {
    keys_.columns.back().id = column->id;
  }
  return keys_.columns.size() - 1;
}

ExpressionPtr Grouping::GroupingValue(const Expression& call, const Columns& flags) const {
  ExpressionPtr bits;
  for (const ExpressionPtr& argument : call.children.empty() ? keys_.expressions : call.children) {
    const std::optional<size_t> key = keys_.IndexOf(argument);
    if (flags.empty() || !key) {
      bits = nullptr;
      break;
    }
    const ExpressionPtr bit = MakeCast(MakeReference(flags[*key]), call.type, CastMode::kLegacy, "UTC");
    bits = bits ? MakeCall("+", {MakeCall("*", {bits, MakeInt(2)}), bit}) : bit;
  }
  if (bits) return bits;
  throw Error(ErrorCode::kInvalidQuery, "grouping() and grouping_id() take keys of ROLLUP, CUBE or GROUPING SETS");
}

ExpressionPtr Grouping::Lift(const ExpressionPtr& expression) const {
  return Rewrite(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
    if (part->As<Literal>() != nullptr && part != expression) return part;
    if (ExpressionPtr key = keys_.Find(part)) return key;
    for (const auto& [written, lifted] : keys_with_maps_) {
      if (AreEquivalent(written, part)) return lifted;
    }
    if (const auto* column = part->As<ColumnReference>()) RequireGrouped(column->id, part);
    if (const auto* subquery = part->As<Subquery>()) {
      for (const ColumnId outer : OuterColumns(subquery->plan)) RequireGrouped(outer, part);
    }
    return nullptr;
  });
}

void Grouping::RequireGrouped(ColumnId column, const ExpressionPtr& mention) const {
  const auto input = std::ranges::find(input_.plan->columns, column, &Column::id);
  if (input == input_.plan->columns.end() || std::ranges::count(keys_.columns, column, &Column::id) > 0) return;
  const auto position = positions_.find(mention);
  throw Error({.code = ErrorCode::kMissingAggregation,
               .message = fmt::format("the column {} is neither grouped nor inside an aggregate", Quote(input->name)),
               .position = position == positions_.end() ? std::nullopt : std::optional(position->second),
               .hint = "Add it to GROUP BY, or wrap it in an aggregate such as any_value()."});
}

}  // namespace mlv::plan
