#include "engine/spark/aggregate_sql.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "plan/constant.h"
#include "plan/functions/function.h"

namespace mlv::engine::spark {
namespace {

bool IsOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool ChoosesRows(const plan::AggregateCall& call) {
  return call.call.function->order_effect == plan::OrderEffect::kChoice;
}

/// One call, with the SQL of its parts.
struct Parts {
  std::string_view name;
  const plan::AggregateCall& call;
  Texts arguments;
  Texts order_keys;
  /// The SQL condition under which a row takes part in the aggregate.
  std::string condition;
  std::string over;

  std::string Where(const std::string& value) const {
    return condition == "TRUE" ? value : fmt::format("IF({}, {}, NULL)", condition, value);
  }
  std::string Apply(std::string_view function, const std::string& values) const {
    return fmt::format("{}({}){}", function, values, over);
  }
};

/// Sums doubles as the embedded engine does: each of ordinary size becomes two integers, which add up without rounding.
std::string RepeatableSum(const Parts& parts) {
  const std::string& value = parts.arguments[0];
  const std::string is_ordinary = Fill("({0} = 0 OR abs({0}) >= pow(2, -28) AND abs({0}) < pow(2, 43))", {value});
  const std::string ordinary = Fill("IF({0} IS NULL OR {1}, {0}, 0D)", {value, is_ordinary});
  const std::string high = Fill("bigint({0} * pow(2, 20))", {ordinary});
  const std::string low = Fill("bigint(({0} - double({1}) * pow(2, -20)) * pow(2, 80))", {ordinary, high});
  return Fill(
      "(double({0} + {1} div shiftleft(1L, 60)) * pow(2, -20) + double({1} % shiftleft(1L, 60)) * pow(2, -80) + "
      "aggregate(sort_array({2}), 0D, (total, other) -> total + other))",
      {parts.Apply("sum", CastSql(high, DataType::Decimal(20, 0))),
       parts.Apply("sum", CastSql(low, DataType::Decimal(20, 0))),
       parts.Apply("collect_list", Fill("IF({0}, NULL, {1})", {is_ordinary, value}))});
}

/// Writes a repeatable min or max. 0.0 and -0.0 tie, so it takes -0.0 if there is one.
std::string RepeatableExtreme(const Parts& parts, const DataType& type) {
  const std::string& value = parts.arguments[0];
  return Fill("IF({0} = 0, CAST(IF({1}, '-0.0', '0') AS {2}), {0})",
              {parts.Apply(parts.name.substr(parts.name.size() - 3), value),
               parts.Apply("bool_or", fmt::format("{0} = 0 AND string({0}) = '-0.0'", value)), type.ToSql()});
}

/// Averages integers by an exact sum. Spark would add them as doubles, whose last digits depend on the order.
std::string MeanOfIntegers(const Parts& parts) {
  const std::string distinct = parts.call.distinct ? "DISTINCT " : "";
  return fmt::format("try_divide(double({}), {})",
                     parts.Apply("sum", distinct + CastSql(parts.arguments[0], DataType::Decimal(20, 0))),
                     parts.Apply("count", distinct + parts.arguments[0]));
}

/// Spark's aggregates take no order, so this sorts a list of the first argument's values.
std::string SortedValues(const Parts& parts) {
  std::string comparison = "CASE";
  for (size_t index = 0; index < parts.order_keys.size(); ++index) {
    const plan::SortOrder order = parts.call.order[index];
    comparison += fmt::format(
        " WHEN NOT one.col{0} <=> other.col{0} THEN"
        " IF(coalesce(one.col{0} {1} other.col{0}, isnull({2}.col{0})), -1, 1)",
        index + 2, order.descending ? '>' : '<', order.nulls_first ? "one" : "other");
  }
  Texts fields{"'col1', " + parts.arguments[0]};
  for (const std::string& key : parts.order_keys) fields.push_back(fmt::format("'col{}', {}", fields.size() + 1, key));
  std::string rows = parts.Apply("collect_list", parts.Where(fmt::format("named_struct({})", CommaList(fields))));
  if (!parts.order_keys.empty()) rows = fmt::format("array_sort({}, (one, other) -> {} ELSE 0 END)", rows, comparison);
  return fmt::format("({}).col1", rows);
}

std::string ListSql(const Parts& parts) {
  std::string list = fmt::format("{}({})", parts.call.distinct ? "array_distinct" : "", SortedValues(parts));
  if (parts.name == "collect_list") return list;
  return Fill("IF(size({0}) = 0, NULL, array_join({0}, coalesce({1}, '')))", {list, parts.arguments[1]});
}

std::string ChoiceSql(Parts parts) {
  const std::string& value = parts.arguments[0];
  const bool is_list = IsOneOf(parts.name, {"collect_list", "listagg"});
  if (is_list || parts.call.ignore_nulls) parts.condition += fmt::format(" AND {} IS NOT NULL", value);
  if (is_list) return ListSql(parts);
  if (parts.name.ends_with("_by")) {
    parts.condition += fmt::format(" AND {} IS NOT NULL", parts.arguments[1]);
    parts.order_keys.insert(parts.order_keys.begin(), parts.arguments[1]);
    return parts.Apply(parts.name, value + ", " + parts.Where(Fill("struct({*})", parts.order_keys)));
  }
  if (parts.name == "nth_value") return fmt::format("try_element_at({}, {})", SortedValues(parts), parts.arguments[1]);
  const bool is_last = parts.call.call.function->pick == plan::Pick::kLast;
  if (parts.order_keys.empty()) {
    const std::string boxed = parts.Where(fmt::format("named_struct('col1', {})", value));
    return fmt::format("({}).col1", parts.Apply(is_last ? "last" : "first", boxed + ", TRUE"));
  }
  if (std::ranges::count(parts.call.order, plan::SortOrder()) == std::ssize(parts.call.order))
    return parts.Apply(is_last ? "max_by" : "min_by",
                       value + ", " + parts.Where(Fill("struct({*})", parts.order_keys)));
  return fmt::format("try_element_at({}, {})", SortedValues(parts), is_last ? -1 : 1);
}

std::string PlainAggregateSql(Parts parts) {
  if (parts.call.distinct) parts.arguments[0].insert(0, "DISTINCT ");
  const std::string_view spelling = parts.call.call.function->spark;
  if (!spelling.empty()) return Fill(spelling, parts.arguments) + parts.over;
  const std::string sql = fmt::format("{}({}){}{}", parts.name, CommaList(parts.arguments),
                                      parts.call.ignore_nulls ? " IGNORE NULLS" : "", parts.over);
  return parts.name == "collect_set" ? fmt::format("sort_array({})", sql) : sql;
}

std::string FrameBoundSql(const plan::FrameBound& bound, const DataType& type, bool is_by_date,
                          std::string_view unbounded_side) {
  if (bound.offset.is_null()) return fmt::format("UNBOUNDED {}", unbounded_side);
  const Value whole_zero = type.Is(TypeId::kDecimal) ? Value::Decimal(0) : Value(0);
  if (bound.offset == (type.IsFloating() ? Value(0.0) : whole_zero)) return "CURRENT ROW";
  if (is_by_date && type.Is(TypeId::kDayTimeInterval))
    return fmt::format("INTERVAL '{}' DAY FOLLOWING", bound.offset.integer() / kMicrosPerDay);
  // Spark takes a negative distance, and widens a small integer to the key's type.
  return (type.IsIntegral() ? std::to_string(bound.offset.integer()) : LiteralSql(bound.offset, type)) + " FOLLOWING";
}

}  // namespace

std::string AggregateWriter::AddInput(const std::string& value) {
  std::string name = fmt::format("input{}", inputs_.size());
  inputs_.push_back(fmt::format("{} AS {}", value, name));
  return name;
}

std::string AggregateWriter::ArgumentOf(const plan::ExpressionPtr& value) {
  const bool is_plain = plan::IsConstant(value) || value->As<plan::ColumnReference>() != nullptr;
  return is_plain ? writer_.Write(value) : AddInput(writer_.Write(value));
}

std::string AggregateWriter::WriteAggregate(const plan::Expression& call, const std::string& over) {
  const auto& aggregate = std::get<plan::AggregateCall>(call.node);
  const std::string_view name = aggregate.call.function->name;
  Parts parts{.name = name,
              .call = aggregate,
              .condition = aggregate.has_filter ? ArgumentOf(call.children.back()) : "TRUE",
              .over = over};
  for (size_t index = 0; index < aggregate.argument_count + aggregate.order.size(); ++index) {
    // Spark has no FILTER under OVER. Its aggregates pass over a row whose first argument is NULL.
    const plan::ExpressionPtr& child = call.children[index];
    const bool is_guarded = aggregate.has_filter && (index == 0 || !plan::IsConstant(child));
    (index < aggregate.argument_count ? parts.arguments : parts.order_keys)
        .push_back(is_guarded ? AddInput(Fill("IF({0}, {1}, NULL)",
                                              writer_.WriteAll(plan::Expressions{call.children.back(), child})))
                              : ArgumentOf(child));
  }
  if (name == "count" && parts.arguments.empty()) parts.arguments.push_back(parts.Where("1"));
  if (name == "approx_count_distinct" && parts.arguments.size() == 2) {
    // Spark takes only a bare literal for the deviation.
    const std::optional<Value> deviation = plan::EvaluateConstant(call.children[1]);
    if (deviation && !deviation->is_null()) parts.arguments[1] = fmt::format("{}D", deviation->floating());
  }
  if (ChoosesRows(aggregate) && (aggregate.has_filter || !aggregate.order.empty())) return ChoiceSql(parts);
  if (name == "repeatable_sum") return RepeatableSum(parts);
  if (name == "repeatable_avg")
    return fmt::format("try_divide({}, {})", RepeatableSum(parts), parts.Apply("count", parts.arguments[0]));
  if (name.starts_with("repeatable_")) return RepeatableExtreme(parts, call.type);
  if (IsOneOf(name, {"avg", "try_avg"}) && call.children[0]->type.IsIntegral()) return MeanOfIntegers(parts);
  return PlainAggregateSql(parts);
}

std::string AggregateWriter::WriteWindow(const plan::Expression& window) {
  const auto& call = std::get<plan::WindowCall>(window.node);
  const plan::Expression& function = *window.children[0];
  Texts partitions;
  Texts order;
  for (const plan::ExpressionPtr& key : std::span(window.children).subspan(1)) {
    if (partitions.size() < call.partition_count) {
      partitions.push_back(ArgumentOf(key));
    } else {
      order.push_back(OrderSql(ArgumentOf(key), call.order[order.size()]));
    }
  }
  // Spark numbers only rows that are ordered.
  const bool numbers = std::get<plan::AggregateCall>(function.node).call.function->kind == plan::FunctionKind::kWindow;
  if (order.empty() && numbers) order.emplace_back("0");
  std::string over = partitions.empty() ? "" : "PARTITION BY " + CommaList(partitions);
  if (!order.empty()) over += " ORDER BY " + CommaList(order);
  if (const auto& frame = call.frame) {
    const bool is_by_date = window.children.back()->type.Is(TypeId::kDate);
    over += fmt::format(" {} BETWEEN {} AND {}", frame->is_range ? "RANGE" : "ROWS",
                        FrameBoundSql(frame->start, frame->offset_type, is_by_date, "PRECEDING"),
                        FrameBoundSql(frame->end, frame->offset_type, is_by_date, "FOLLOWING"));
  }
  return WriteAggregate(function, fmt::format(" OVER ({})", over));
}

std::string FindUnrepeatable(const plan::PlanPtr& plan) {
  std::string found;
  const auto note = [&](const plan::Expression& part) {
    const auto* call = part.As<plan::AggregateCall>();
    if (call == nullptr) return false;
    const std::string_view name = call->call.function->name;
    if (name == "percentile_approx" || (!call->order.empty() && !ChoosesRows(*call))) found = name;
    return false;
  };
  plan::VisitPlans(plan, [&](const plan::PlanPtr& node) {
    for (const plan::ExpressionPtr& expression : plan::ExpressionsOf(*node)) plan::AnyOf(expression, note);
  });
  return found;
}

}  // namespace mlv::engine::spark
