#include "engine/spark/call_sql.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/calendar.h"
#include "base/text.h"
#include "plan/functions/function.h"

namespace mlv::engine::spark {
namespace {

/// Returns SQL for a string that differs for any two different values, even 0.0 and -0.0.
std::string ExactText(const std::string& value, const DataType& type, int depth = 0) {
  const std::string item = fmt::format("item{}", depth);
  std::string text = CastSql(value, TypeId::kString);
  if (type.Is(TypeId::kString) || type.Is(TypeId::kBinary)) {
    text = fmt::format("hex({})", value);
  } else if (type.Is(TypeId::kVariant)) {
    text = fmt::format("concat(schema_of_variant({0}), to_json({0}))", value);
  } else if (type.Is(TypeId::kTimestamp)) {
    text = fmt::format("string(unix_micros({}))", value);
  } else if (type.Is(TypeId::kStruct)) {
    Texts fields;
    for (const Field& field : type.fields())
      fields.push_back(ExactText(fmt::format("({}).{}", value, Quote(field.name)), field.type, depth));
    text = fmt::format("concat_ws(',', {})", CommaList(fields));
  } else if (type.IsNested()) {
    const bool is_map = type.Is(TypeId::kMap);
    text = fmt::format("array_join(transform({}({}), {} -> {}), ',')", is_map ? "map_entries" : "", value, item,
                       ExactText(item, is_map ? DataType::Struct(type.fields()) : type.element(), depth + 1));
  }
  return fmt::format("IF({} IS NULL, '', concat('[', {}, ']'))", value, text);
}

/// Spark's hashes pass over NULL, so they would not tell (NULL, 1) from (1, NULL).
std::string DigestSql(const Texts& values) {
  Texts parts;
  for (const std::string& value : values) parts.push_back(fmt::format("isnull({0}), {0}", value));
  return fmt::format("xxhash64({})", CommaList(parts));
}

/// Returns the keyword for the unit of timestampadd or timestampdiff, which the binder has turned into an interval.
std::string UnitOfTime(const plan::Expression& unit) {
  static const std::map<int64_t, const char*> kMonths{{1, "MONTH"}, {3, "QUARTER"}, {12, "YEAR"}};
  static const std::map<int64_t, const char*> kMicros{{1, "MICROSECOND"},           {kMicrosPerMilli, "MILLISECOND"},
                                                      {kMicrosPerSecond, "SECOND"}, {kMicrosPerMinute, "MINUTE"},
                                                      {kMicrosPerHour, "HOUR"},     {kMicrosPerDay, "DAY"},
                                                      {7 * kMicrosPerDay, "WEEK"}};
  const int64_t size = std::get<plan::Literal>(unit.node).value.integer();
  return (unit.type.Is(TypeId::kYearMonthInterval) ? kMonths : kMicros).at(size);
}

/// Rebuilds the options map of from_json or to_json, which the binder has spread over the arguments after the first.
std::string JsonOptions(const plan::Expression& call, const char* own_option) {
  Texts entries;
  size_t index = 0;
  for (const char* name : {"dateFormat", "timestampFormat", "timestampNTZFormat", "timeZone", own_option}) {
    const std::string& value = std::get<plan::Literal>(call.children.at(++index)->node).value.text();
    if (!value.empty()) entries.push_back(QuoteString(name) + ", " + QuoteString(value));
  }
  return entries.empty() ? "" : fmt::format(", map({})", CommaList(entries));
}

std::string IntervalAmountSql(const std::string& value, const DataType& type) {
  return Fill(type.Is(TypeId::kYearMonthInterval)
                  ? "double(bigint(CAST({0} AS INTERVAL MONTH)))"
                  : "double(CAST(CAST({0} AS INTERVAL SECOND) AS DECIMAL(19,6)) * 1000000)",
              {value});
}

std::string PlainCallSql(const plan::Expression& call, std::string_view name, Texts arguments) {
  const std::string_view spelling = std::get<plan::Call>(call.node).function->spark;
  if (!spelling.empty()) return Fill(spelling, arguments);
  // These spellings depend on the types or the constants of the call, which a template cannot see.
  if (name == "digest") return DigestSql(arguments);
  if (name == "exact_key") return ExactText(arguments[0], call.children[0]->type);
  if (name == "interval_amount") return IntervalAmountSql(arguments[0], call.children[0]->type);
  if (name == "to_json") return fmt::format("to_json({}{})", arguments[0], JsonOptions(call, "ignoreNullFields"));
  if (name == "from_json")
    return fmt::format("from_json({}, {}{})", arguments[0], QuoteString(call.type.ToSql()), JsonOptions(call, "mode"));
  if (name == "in")
    return fmt::format("({} IN ({}))", arguments[0], CommaList({arguments.begin() + 1, arguments.end()}));
  if (name == "and" || name == "or" || QuoteIfNeeded(name) != name)
    return fmt::format("({})", fmt::join(arguments, fmt::format(" {} ", name)));
  if (name == "timestampadd" || name == "timestampdiff") arguments[0] = UnitOfTime(*call.children[0]);
  return fmt::format("{}({})", name, CommaList(arguments));
}

}  // namespace

std::string CallSql(const plan::Expression& call, const ExpressionWriter& writer) {
  const std::string_view name = std::get<plan::Call>(call.node).function->name;
  const plan::Expressions& children = call.children;
  const Texts arguments =
      name == "map_zip_with"
          ? writer.WriteAll(plan::Expressions{children[0]->children.at(0), children[0]->children.at(1), children[1]})
          : writer.WriteAll(children);
  const std::string sql = PlainCallSql(call, name, arguments);
  // The names of fields, and the digits of a decimal, are as the binder has them.
  const bool needs_type = call.type.Contains(TypeId::kStruct) || call.type.Is(TypeId::kDecimal) || arguments.empty();
  return needs_type ? CastSql(sql, call.type) : sql;
}

}  // namespace mlv::engine::spark
