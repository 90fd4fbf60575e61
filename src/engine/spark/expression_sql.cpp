#include "engine/spark/expression_sql.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "base/value_text.h"
#include "base/variant.h"
#include "engine/spark/call_sql.h"
#include "plan/functions/function.h"

namespace mlv::engine::spark {
namespace {

std::string BytesSql(std::string_view bytes) {
  std::string sql = "X'";
  for (const char byte : bytes) sql += fmt::format("{:02X}", static_cast<unsigned char>(byte));
  return sql + "'";
}

std::string NestedLiteralSql(const Value& value, const DataType& type) {
  Texts items;
  for (const Value& item : value.items()) {
    if (type.Is(TypeId::kMap)) {
      items.push_back(LiteralSql(item.items()[0], type.key()) + ", " + LiteralSql(item.items()[1], type.value()));
    } else {
      items.push_back(LiteralSql(item, type.Is(TypeId::kArray) ? type.element() : type.fields()[items.size()].type));
    }
  }
  const char* function = type.Is(TypeId::kStruct) ? "struct" : "array";
  return CastSql(fmt::format("{}({})", type.Is(TypeId::kMap) ? "map" : function, CommaList(items)), type);
}

std::string VariantLiteralSql(const VariantTree& variant) {
  if (variant.type.Is(TypeId::kNull)) return "parse_json('null')";
  if (!variant.type.IsNested()) return CastSql(LiteralSql(variant.value, variant.type), TypeId::kVariant);
  const bool is_array = variant.type.Is(TypeId::kArray);
  if (variant.items.empty()) return is_array ? "parse_json('[]')" : "parse_json('{}')";
  Texts items;
  for (const VariantTree& item : variant.items)
    items.push_back((is_array ? "" : QuoteString(item.key) + ", ") + VariantLiteralSql(item));
  return fmt::format("to_variant_object({}({}))", is_array ? "array" : "map", CommaList(items));
}

bool IsInOrItsNegation(const plan::Expression& expression) {
  const auto* subquery =
      (plan::IsCallOf(expression, "not") ? *expression.children[0] : expression).As<plan::Subquery>();
  return subquery != nullptr && subquery->kind == plan::SubqueryKind::kIn;
}

}  // namespace

std::string ColumnName(const plan::Column& column) { return fmt::format("c{}", column.id); }

Texts ColumnNames(const plan::Columns& columns) {
  Texts names;
  std::ranges::transform(columns, std::back_inserter(names), ColumnName);
  return names;
}

std::string CastSql(const std::string& value, const DataType& type) {
  return fmt::format("CAST({} AS {})", value, type.ToSql());
}

std::string LiteralSql(const Value& value, const DataType& type) {
  if (value.is_null()) return type.Is(TypeId::kNull) ? "NULL" : CastSql("NULL", type);
  if (type.IsNested()) return NestedLiteralSql(value, type);
  if (type.Is(TypeId::kBinary)) return BytesSql(value.text());
  if (type.Is(TypeId::kVariant)) return VariantLiteralSql(VariantView(value.text()).ToTree());
  if (type.Is(TypeId::kString)) {
    return ToValidUtf8(value.text()) == value.text() ? QuoteString(value.text())
                                                     : CastSql(BytesSql(value.text()), type);
  }
  if (type.Is(TypeId::kTimestamp)) return fmt::format("timestamp_micros({}L)", value.integer());
  if (type.Is(TypeId::kDate)) return fmt::format("date_from_unix_date({})", value.integer());
  const std::string text = FormatValue(value, type);
  if (type.Is(TypeId::kBoolean) || type.Is(TypeId::kInt) || type.IsInterval()) return "(" + text + ")";
  return CastSql(QuoteString(text), type);
}

std::string Fill(std::string_view form, const Texts& arguments) {
  std::string sql;
  for (size_t index = 0; index < form.size(); ++index) {
    const bool is_slot = form[index] == '{' && index + 2 < form.size() && form[index + 2] == '}';
    if (!is_slot) {
      sql += form[index];
      continue;
    }
    sql += form[index + 1] == '*' ? CommaList(arguments) : arguments.at(static_cast<size_t>(form[index + 1] - '0'));
    index += 2;
  }
  return sql;
}

std::string ExpressionWriter::Write(const plan::ExpressionPtr& expression) const {
  // In Spark, neither IN nor NOT IN over a subquery is ever NULL.
  if (IsInOrItsNegation(*expression)) return fmt::format("coalesce({}, FALSE)", WriteSubquery(*expression));
  const plan::Expressions& children = expression->children;
  const Overloaded rules{
      [&](const plan::Literal& literal) { return LiteralSql(literal.value, expression->type); },
      [&](const plan::ColumnReference& column) { return ColumnName({.id = column.id}); },
      [&](const plan::Cast&) { return WriteCast(*expression); },
      [&](const plan::Call&) { return WriteCall(*expression); },
      [&](const plan::Case&) { return WriteCase(*expression); },
      [&](const plan::Subquery&) { return WriteSubquery(*expression); },
      [&](const plan::FieldAccess& field) {
        return fmt::format("({}).{}", Write(children[0]), Quote(children[0]->type.fields()[field.index].name));
      },
      [&](const plan::Lambda& lambda) {
        const std::string names = CommaList(ColumnNames(lambda.parameters));
        return fmt::format("{} -> {}", lambda.parameters.size() == 1 ? names : "(" + names + ")", Write(children[0]));
      },
      [](const auto& /*aggregate*/) -> std::string { ThrowInternal("an aggregate is outside its node"); }};
  return std::visit(rules, expression->node);
}

Texts ExpressionWriter::WriteAll(std::span<const plan::ExpressionPtr> expressions) const {
  Texts texts;
  for (const plan::ExpressionPtr& expression : expressions) texts.push_back(Write(expression));
  return texts;
}

std::string ExpressionWriter::WriteCondition(const plan::ExpressionPtr& condition) const {
  Texts terms;
  for (const plan::ExpressionPtr& term : plan::SplitConjunction(condition))
    terms.push_back(IsInOrItsNegation(*term) ? WriteSubquery(*term) : Write(term));
  return fmt::to_string(fmt::join(terms, " AND "));
}

std::string ExpressionWriter::WriteCall(const plan::Expression& call) const {
  const plan::Volatility volatility = std::get<plan::Call>(call.node).function->volatility;
  if (volatility == plan::Volatility::kDate || volatility == plan::Volatility::kClock)
    return CastSql(LiteralSql(Value(clock_micros_), TypeId::kTimestamp), call.type);
  return CallSql(call, *this);
}

std::string ExpressionWriter::WriteCast(const plan::Expression& cast) const {
  const CastMode mode = std::get<plan::Cast>(cast.node).mode;
  const std::string value = Write(cast.children[0]);
  // Spark would merge this cast into a wider one around it, and so lose its rounding.
  if (cast.type.Is(TypeId::kFloat) && cast.children[0]->type.IsIntegral())
    return fmt::format("({} * 1F)", CastSql(value, cast.type));
  if (mode == CastMode::kLegacy || (mode == CastMode::kAnsi && is_ansi_)) return CastSql(value, cast.type);
  if (mode == CastMode::kTry) return "TRY_" + CastSql(value, cast.type);
  // A store's cast is strict even where the session is not. Within a nested value, a failure shows as a difference.
  const std::string tried = "TRY_" + CastSql(value, cast.type);
  const std::string has_failed =
      cast.type.IsNested() ? fmt::format("to_json({}) IS DISTINCT FROM to_json({})", tried, CastSql(value, cast.type))
                           : fmt::format("{} IS NULL AND {} IS NOT NULL", tried, value);
  return fmt::format("IF({}, raise_error({}), {})", has_failed,
                     QuoteString("[CAST_OVERFLOW] a value does not fit " + cast.type.ToSql()), tried);
}

std::string ExpressionWriter::WriteCase(const plan::Expression& choice) const {
  const Texts parts = WriteAll(choice.children);
  std::string sql = "(CASE";
  for (size_t index = 0; index + 1 < parts.size(); index += 2)
    sql += fmt::format(" WHEN {} THEN {}", parts[index], parts[index + 1]);
  return fmt::format("{} ELSE {} END)", sql, parts.back());
}

std::string ExpressionWriter::WriteSubquery(const plan::Expression& expression) const {
  if (plan::IsCallOf(expression, "not")) return fmt::format("(NOT {})", WriteSubquery(*expression.children[0]));
  const auto& subquery = std::get<plan::Subquery>(expression.node);
  const std::string select = write_subquery_(subquery.plan);
  if (subquery.kind == plan::SubqueryKind::kExists) return fmt::format("(EXISTS ({}))", select);
  if (subquery.kind == plan::SubqueryKind::kScalar) return fmt::format("({})", select);
  return fmt::format("(({}) IN ({}))", CommaList(WriteAll(expression.children)), select);
}

}  // namespace mlv::engine::spark
