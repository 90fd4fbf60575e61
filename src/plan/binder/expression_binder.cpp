#include "plan/binder/expression_binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error_code.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "base/value_text.h"
#include "plan/binder/call_binder.h"
#include "plan/clock_text.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/declared_text.h"
#include "plan/functions/registry.h"
#include "plan/functions/resolve.h"
#include "plan/volatility.h"

namespace mlv::plan {
namespace {

[[noreturn]] void ThrowMisplaced(std::string_view what) {
  throw Error(ErrorCode::kInvalidQuery, fmt::format("{} is not allowed here", what));
}

ExpressionPtr RequireBoolean(ExpressionPtr condition, std::string_view role, const Settings& settings) {
  if (!condition->type.Is(TypeId::kBoolean) && !condition->type.Is(TypeId::kNull)) {
    throw Error(ErrorCode::kTypeMismatch, fmt::format("{} needs a BOOLEAN, not {}", role, condition->type.ToSql()));
  }
  return Coerce(std::move(condition), TypeId::kBoolean, settings);
}

/// Casts the left side of IN and the subquery's columns to common types.
PlanPtr FitInSubquery(Expressions& operands, PlanPtr plan, const Settings& settings) {
  if (operands.size() != plan->columns.size()) {
    throw Error(ErrorCode::kTypeMismatch,
                fmt::format("the left side of IN has {}, but its subquery has {}",
                            Counted(std::ssize(operands), "value"), Counted(std::ssize(plan->columns), "column")));
  }
  std::vector<DataType> types;
  for (size_t index = 0; index < operands.size(); ++index) {
    Expressions pair{operands[index], MakeReference(plan->columns[index])};
    types.push_back(CoerceToCommonType(pair, settings, "the two sides of IN"));
    RequireOrdered(types.back(), "IN");
    operands[index] = pair[0];
  }
  return CoerceColumns(std::move(plan), types, settings);
}

}  // namespace

ExpressionPtr ExpressionBinder::Bind(const ast::Expression& expression) const {
  if (ExpressionPtr key = clause_.find_key ? clause_.find_key(expression) : nullptr) return key;
  const Overloaded rules{
      [&](const ast::Literal& literal) { return MakeLiteral(literal.value, literal.type); },
      [&](const ast::TimestampLiteral& literal) { return BindTimestamp(literal); },
      [&](const ast::ColumnReference& reference) { return BindName(reference, expression.position); },
      [&](const ast::Call& call) { return BindCall(call, *this); },
      [&](const ast::Cast& cast) { return BindCast(cast); },
      [&](const ast::Case& choice) { return BindCase(choice); },
      [&](const ast::Subscript& subscript) { return BindSubscript(subscript); },
      [&](const ast::FieldAccess& access) { return BindField(Bind(*access.operand), access.field.name, settings()); },
      [&](const ast::Subquery& subquery) { return BindSubquery(subquery); },
      [&](const ast::Star&) -> ExpressionPtr { ThrowMisplaced("`*`"); },
      [&](const ast::Alias&) -> ExpressionPtr { ThrowMisplaced("an alias"); },
      [&](const ast::Lambda&) -> ExpressionPtr { ThrowMisplaced("a lambda"); }};
  return BindAt(expression.position, [&] { return std::visit(rules, expression.node); });
}

Expressions ExpressionBinder::BindAll(const std::vector<ast::ExpressionPtr>& expressions) const {
  Expressions bound;
  bound.reserve(expressions.size());
  for (const ast::ExpressionPtr& expression : expressions) bound.push_back(Bind(*expression));
  return bound;
}

ExpressionPtr ExpressionBinder::BindPredicate(const ast::Expression& expression) const {
  return BindAt(expression.position, [&] { return RequireBoolean(Bind(expression), clause_.name, settings()); });
}

ExpressionPtr ExpressionBinder::Mention(const ExpressionPtr& value, Position position) const {
  if (clause_.positions == nullptr || value->As<ColumnReference>() == nullptr) return value;
  return clause_.positions->emplace(MakeExpression(value->node, value->type), position).first->first;
}

ExpressionPtr ExpressionBinder::BindName(const ast::ColumnReference& reference, Position position) const {
  const NameMatch match = FindName(clause_.scope, reference.parts);
  if (match.name == nullptr) {
    const std::string word = ToLower(reference.parts[0]);
    if (reference.parts.size() == 1 && IsCallWithoutParentheses(word)) return BindCall({.name = word}, *this);
    return BindVariable(reference.parts);
  }
  ExpressionPtr value = Mention(match.name->value, position);
  for (size_t part = match.parts_used; part < reference.parts.size(); ++part) {
    value = BindField(value, reference.parts[part], settings());
  }
  return value;
}

ExpressionPtr ExpressionBinder::BindVariable(std::span<const std::string> parts) const {
  Catalog* catalog = environment_.context->catalog;
  size_t used =
      parts.size() > 2 && EqualsIgnoreCase(parts[0], "system") && EqualsIgnoreCase(parts[1], "session") ? 1 : 0;
  if (parts.size() > used + 1 && EqualsIgnoreCase(parts[used], "session")) ++used;
  ExpressionPtr value = catalog != nullptr ? catalog->FindVariable(ToLower(parts[used])) : nullptr;
  if (!value && (parts[0].starts_with(':') || parts[0].starts_with('?'))) {
    throw Error({.code = ErrorCode::kUnknownVariable,
                 .message = "this parameter marker has no value",
                 .hint = "Give it one with EXECUTE IMMEDIATE ... USING. A stored view cannot have parameters."});
  }
  if (!value) ThrowUnresolvedName(clause_.scope, parts);
  for (const std::string& field : parts.subspan(used + 1)) value = BindField(value, field, settings());
  return value;
}

ExpressionPtr ExpressionBinder::BindTimestamp(const ast::TimestampLiteral& literal) const {
  ExpressionPtr moment = CastClockText(MakeString(literal.text), literal.type, CastMode::kLegacy, settings().time_zone);
  if (moment) return moment;
  std::optional<Value> value = ParseValue(literal.text, literal.type, TimeZone::Get(settings().time_zone));
  if (!value) throw Error(ErrorCode::kInvalidLiteral, QuoteString(literal.text) + " is not a valid timestamp");
  return MakeLiteral(std::move(*value), literal.type);
}

ExpressionPtr ExpressionBinder::BindCast(const ast::Cast& cast) const {
  ExpressionPtr operand = Bind(*cast.operand);
  const CastMode session_mode = settings().ansi ? CastMode::kAnsi : CastMode::kLegacy;
  const CastMode mode = cast.is_try ? CastMode::kTry : session_mode;
  if (!CanCast(operand->type, cast.type, mode)) {
    throw Error(ErrorCode::kTypeMismatch,
                fmt::format("{} cannot be cast to {}{}", operand->type.ToSql(), cast.type.ToSql(),
                            CanCast(operand->type, cast.type, CastMode::kLegacy) ? " by ANSI rules" : ""));
  }
  // The cast is kept instead of folded. Beside a decimal, a literal counts only its own digits, but a cast's result
  // counts all those of its type.
  if (operand->As<Literal>() != nullptr && cast.type.IsIntegral()) {
    return MakeExpression(Cast{.mode = mode, .time_zone = settings().time_zone}, cast.type,
                          {MakeCast(operand, cast.type, mode, settings().time_zone)});
  }
  // A cast of a CHAR or collated column to STRING is kept: it changes no value, but it changes how values compare.
  if (operand->type.Contains(TextKind::kChar) || operand->type.Contains(TextKind::kCollated)) {
    return MakeExpression(Cast{.mode = mode, .time_zone = settings().time_zone}, cast.type, {std::move(operand)});
  }
  return MakeCast(std::move(operand), cast.type, mode, settings().time_zone);
}

ExpressionPtr ExpressionBinder::BindCase(const ast::Case& choice) const {
  const ExpressionPtr operand = choice.operand ? Bind(*choice.operand) : nullptr;
  Expressions conditions;
  Expressions results;
  for (const ast::When& branch : choice.branches) {
    conditions.push_back(BindAt(branch.condition->position, [&] {
      const ExpressionPtr condition = Bind(*branch.condition);
      return operand ? MakeCall("=", PadForComparison({operand, condition}), settings())
                     : RequireBoolean(condition, "WHEN", settings());
    }));
    results.push_back(Bind(*branch.result));
  }
  results.push_back(choice.otherwise ? Bind(*choice.otherwise) : MakeNull({}));
  return RequireBoundedSize(MakeCase(conditions, std::move(results), settings(), "the results of CASE"));
}

ExpressionPtr ExpressionBinder::BindSubscript(const ast::Subscript& subscript) const {
  ExpressionPtr operand = Bind(*subscript.operand);
  ExpressionPtr index = Bind(*subscript.index);
  const bool names_field = operand->type.Is(TypeId::kStruct) ||
                           (operand->type.Is(TypeId::kArray) && operand->type.element().Is(TypeId::kStruct) &&
                            index->type.Is(TypeId::kString));
  if (names_field) return BindField(std::move(operand), RequireConstantString(index, "a field's name"), settings());
  return MakeCall("[]", {std::move(operand), std::move(index)}, settings());
}

ExpressionPtr ExpressionBinder::BindSubquery(const ast::Subquery& subquery) const {
  ExpressionPtr value = BindNewSubquery(subquery);
  if (environment_.subqueries == nullptr) return value;
  // AreEquivalent compares subquery plans by address. So a subquery that repeats an earlier one reuses it, which lets a
  // key of GROUP BY match the select list.
  for (const BoundSubquery& earlier : *environment_.subqueries) {
    if (!subquery.spelling.empty() && earlier.scope == clause_.scope && earlier.written.spelling == subquery.spelling &&
        earlier.written.kind == subquery.kind &&
        std::ranges::equal(earlier.value->children, value->children, AreEquivalent) &&
        OuterColumns(earlier.value->As<Subquery>()->plan) == OuterColumns(value->As<Subquery>()->plan) &&
        VolatilityOf(value) != Volatility::kRandom) {
      value = earlier.value;
      break;
    }
  }
  environment_.subqueries->push_back({subquery, clause_.scope, value});
  return value;
}

ExpressionPtr ExpressionBinder::BindNewSubquery(const ast::Subquery& subquery) const {
  Environment inner = environment_.Within(clause_.scope);
  if (clause_.aggregates != nullptr) inner.aggregating_clause = &clause_;
  PlanPtr plan = environment_.bind_query(*subquery.query, inner);
  if (subquery.kind == ast::SubqueryKind::kExists) {
    return MakeExpression(Subquery{.kind = SubqueryKind::kExists, .plan = std::move(plan)}, TypeId::kBoolean);
  }
  if (subquery.kind == ast::SubqueryKind::kIn) {
    Expressions operands = BindAll(subquery.operands);
    plan = FitInSubquery(operands, std::move(plan), settings());
    return MakeExpression(Subquery{.kind = SubqueryKind::kIn, .plan = std::move(plan)}, TypeId::kBoolean, operands);
  }
  if (plan->columns.size() != 1) {
    throw Error(ErrorCode::kColumnCountMismatch,
                fmt::format("a subquery that is used as a value must have one column, not {}", plan->columns.size()));
  }
  const DataType type = plan->columns[0].type;
  return MakeExpression(Subquery{.kind = SubqueryKind::kScalar, .plan = std::move(plan)}, type);
}

bool IsCallWithoutParentheses(const std::string& name) {
  constexpr std::array<std::string_view, 6> kNames = {
      "current_date", "current_timestamp", "current_user", "session_user", "user", "grouping__id"};
  return std::ranges::find(kNames, name) != kNames.end() && FindFunction(name) != nullptr;
}

ExpressionPtr BindField(ExpressionPtr operand, const std::string& name, const Settings& settings) {
  const DataType& type = operand->type;
  if (type.Is(TypeId::kMap)) return MakeCall("[]", {std::move(operand), MakeString(name)}, settings);
  if (type.Is(TypeId::kArray) && type.element().Is(TypeId::kStruct)) {
    const auto bind_lambda = [&](size_t, const std::vector<DataType>& parameters) {
      const Column element = NewColumn("element", parameters[0]);
      const ExpressionPtr field = BindField(MakeReference(element), name, settings);
      return MakeExpression(Lambda{{element}}, field->type, {field});
    };
    return ResolveCall({.function = FindFunction("transform"),
                        .settings = settings,
                        .arguments = {std::move(operand), nullptr},
                        .lambda_sizes = {0, 1},
                        .bind_lambda = bind_lambda});
  }
  if (!type.Is(TypeId::kStruct)) {
    throw Error(ErrorCode::kTypeMismatch,
                fmt::format("a {} has no fields, so none called {}", type.ToSql(), Quote(name)));
  }
  if (const std::optional<size_t> index = FindField(type.fields(), name)) return MakeFieldAccess(operand, *index);
  throw Error({.code = ErrorCode::kFieldNotFound,
               .message = fmt::format("{} has no field {}", type.ToSql(), Quote(name)),
               .hint = SuggestNames(name, FieldNames(type.fields()))});
}

ExpressionPtr RequireBoundedSize(ExpressionPtr expression) {
  constexpr int kMostParts = 100'000;
  int parts = 0;
  if (AnyOf(expression,
            [&](const Expression& part) { return part.As<Literal>() == nullptr && ++parts > kMostParts; })) {
    throw Error(
        {.code = ErrorCode::kLimitExceeded,
         .message = fmt::format("written out in full, this expression has over {} parts", WithThousands(kMostParts)),
         .hint = "Compute some of it in a subquery."});
  }
  return expression;
}

void RequireOrdered(const DataType& type, std::string_view use) {
  if (IsOrdered(type)) return;
  throw Error({.code = ErrorCode::kTypeMismatch,
               .message = fmt::format("{} cannot compare values of type {}", use, type.ToSql()),
               .hint = type.Is(TypeId::kMap) ? "Compare array_sort(map_entries(...)) instead." : ""});
}

PlanPtr CoerceColumns(PlanPtr input, const std::vector<DataType>& types, const Settings& settings) {
  if (std::ranges::equal(input->columns, types, {}, &Column::type)) return input;
  Names names = NamesOfColumns(input->columns);
  for (size_t index = 0; index < names.size(); ++index) {
    names[index].value = Coerce(names[index].value, types[index], settings);
  }
  return ProjectNames(std::move(input), names);
}

}  // namespace mlv::plan
