#include "engine/embedded/sql/call_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/append.h"
#include "base/scanning.h"
#include "duck/quoting.h"
#include "engine/embedded/sql/raising.h"
#include "kernels/registry.h"
#include "plan/functions/function.h"
#include "plan/functions/type_matcher.h"
#include "plan/transform.h"

namespace mlv::engine {
namespace {

/// Removes a placeholder from the front of `text`, and gives what is between its braces.
std::string_view TakePlaceholder(std::string_view& text) {
  size_t end = 0;
  for (int depth = 1; depth > 0;) {
    if (++end == text.size()) ThrowInternal(fmt::format("the template '{}' lacks a closing brace", text));
    if (text[end] == '{') ++depth;
    if (text[end] == '}') --depth;
  }
  const std::string_view inside = text.substr(1, end - 1);
  text.remove_prefix(end + 1);
  return inside;
}

/// Inserts {order} at the end of the arguments of each DuckDB aggregate in a template, which is where "{over" follows.
/// Any aggregate may be given an order, to make it repeatable.
std::string WithPlaceForOrder(std::string_view text) {
  constexpr std::string_view kOrder = "{order}";
  constexpr std::string_view kNulls = "{nulls}";
  if (text.find(kOrder) != std::string_view::npos) return std::string(text);
  std::string ordered;
  for (size_t end = text.find("){over"); end != std::string_view::npos; end = text.find("){over", 1)) {
    ordered += text.substr(0, end);
    ordered.insert(ordered.size() - (ordered.ends_with(kNulls) ? kNulls.size() : 0), kOrder);
    text.remove_prefix(end);
  }
  return ordered.append(text);
}

bool IsRandomLambda(const plan::ExpressionPtr& argument) {
  return argument->As<plan::Lambda>() != nullptr && plan::VolatilityOf(argument) == plan::Volatility::kRandom;
}

class TemplateFiller {
 public:
  TemplateFiller(const plan::Expression& expression, ExpressionWriter& writer, const std::string& over)
      : expression_(expression),
        aggregate_(expression.As<plan::AggregateCall>()),
        call_(aggregate_ != nullptr ? aggregate_->call : std::get<plan::Call>(expression.node)),
        writer_(writer),
        over_(over) {
    const size_t count = aggregate_ != nullptr ? aggregate_->argument_count : expression.children.size();
    for (const plan::ExpressionPtr& argument : std::span(expression.children).first(count)) {
      arguments_.push_back(WriteArgument(argument));
      types_.push_back(argument->type);
    }
  }

  std::string Write() {
    std::string_view text = ChooseTemplate();
    if (ConsumePrefix(text, "@")) {
      return fmt::format("{}({})", Register(text, types_, expression_.type), fmt::join(arguments_, ", "));
    }
    const auto bindings = BindRepeatedArguments(text);
    std::string sql =
        Fill(aggregate_ == nullptr || aggregate_->order.empty() ? std::string(text) : WithPlaceForOrder(text));
    for (const auto& [name, value] : bindings)
      sql = fmt::format("list_transform([{}], lambda {}: {})[1]", value, name, sql);
    // DuckDB does not see that a lambda is random, and would compute two such calls as one.
    if (std::ranges::any_of(expression_.children, IsRandomLambda))
      sql = fmt::format("CASE WHEN random() < 2 THEN {} END", sql);
    // DuckDB's result is often wider than Spark's. A cast to the type that it already has costs nothing.
    if (expression_.type.Is(TypeId::kBoolean)) return "(" + sql + ")";
    return fmt::format("CAST({} AS {})", sql, duck::TypeName(expression_.type));
  }

 private:
  std::string WriteArgument(const plan::ExpressionPtr& argument) {
    if (argument->As<plan::Lambda>() != nullptr) return "";
    // DuckDB computes an aggregate's arguments for the rows that its FILTER drops too.
    const bool needs_guard = aggregate_ != nullptr && aggregate_->has_filter && CanRaise(argument);
    return writer_.Write(
        needs_guard ? plan::MakeIf(expression_.children.back(), argument, plan::MakeNull(argument->type)) : argument);
  }

  std::string_view ChooseTemplate() const {
    const plan::FunctionForm& form = *call_.form;
    if (!over_.empty() && !form.windowed.empty()) return form.windowed;
    return call_.settings.ansi && !form.ansi.empty() ? form.ansi : form.duckdb;
  }

  std::string Register(std::string_view kernel, const std::vector<DataType>& arguments, const DataType& result) const {
    return kernels::RegisterKernel(writer_.database(), kernel, arguments, result, call_.settings,
                                   NodeCanRaise(expression_));
  }

  /// Binds to a variable each argument that the template repeats, if it is random or so long that nested calls would
  /// grow without bound. Returns the variables' names with the SQL of their values.
  std::map<std::string, std::string> BindRepeatedArguments(std::string_view text) {
    constexpr size_t kLongestRepeated = 2000;
    std::map<std::string, std::string> bindings;
    for (size_t index = 0; aggregate_ == nullptr && index < std::min<size_t>(arguments_.size(), 10); ++index) {
      const std::string mention = fmt::format("{}}}", index);
      if (text.find(mention) == text.rfind(mention)) continue;
      const bool is_random = plan::VolatilityOf(expression_.children[index]) == plan::Volatility::kRandom;
      // DuckDB allows no subquery in a lambda.
      if ((!is_random && arguments_[index].size() <= kLongestRepeated) ||
          std::ranges::any_of(expression_.children, plan::HasSubquery)) {
        continue;
      }
      const std::string name = writer_.NewName("argument");
      bindings[name] = std::exchange(arguments_[index], name);
    }
    return bindings;
  }

  std::string Fill(std::string_view text) {
    std::string sql;
    for (size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
      sql += text.substr(0, open);
      text.remove_prefix(open);
      sql += FillPlaceholder(TakePlaceholder(text));
    }
    return sql.append(text);
  }

  std::string FillPlaceholder(std::string_view name) {
    if (ConsumePrefix(name, "@")) return FillKernel(name);
    if (ConsumePrefix(name, "$")) return FillVariable(name);
    if (ConsumePrefix(name, "key")) return FillArguments(name, /*as_keys=*/true);
    if (IsDigit(name.front()) || name.front() == '*') return FillArguments(name, /*as_keys=*/false);
    if (name == "type") return duck::TypeName(expression_.type);
    if (ConsumePrefix(name, "type")) return duck::TypeName(types_.at(static_cast<size_t>(name.front() - '0')));
    if (name == "zone") return duck::StringLiteral(call_.settings.time_zone);
    if (name == "clock") return duck::Literal(Value(writer_.clock_micros()), TypeId::kTimestamp);
    if (aggregate_ == nullptr) ThrowUnknownPlaceholder(name);
    return FillAggregatePart(name);
  }

  std::string KeyOf(size_t index) {
    // A range comparison keeps the plain column, so that row groups can be skipped.
    const std::string_view name = call_.function->name;
    const bool is_range = name == "<" || name == "<=" || name == ">" || name == ">=";
    return is_range ? writer_.OrderKey(arguments_.at(index), types_[index])
                    : writer_.ComputedKey(arguments_.at(index), types_[index]);
  }

  /// Fills a placeholder for arguments: "0", "*", "1*", "*|AND" or, to apply a lambda, "1(a; b)".
  std::string FillArguments(std::string_view text, bool as_keys) {
    const auto first = static_cast<size_t>(ConsumeNumber(text, 0, 1).value_or(0));
    if (ConsumePrefix(text, "(")) {
      std::vector<std::string> values;
      for (const std::string_view value : Split(text.substr(0, text.size() - 1), ';')) values.push_back(Fill(value));
      return writer_.Apply(*expression_.children.at(first), values);
    }
    const size_t end = ConsumePrefix(text, "*") ? arguments_.size() : first + 1;
    const std::string separator = ConsumePrefix(text, "|") ? fmt::format(" {} ", text) : ", ";
    std::vector<std::string> values;
    for (size_t index = first; index < end; ++index) {
      values.push_back(as_keys ? KeyOf(index) : arguments_.at(index));
    }
    return fmt::format("{}", fmt::join(values, separator));
  }

  /// Registers the kernel of a placeholder "name:types" or "name:types -> type", and returns its SQL name. "$0" is an
  /// argument's type, "$R" the call's, and "$W" the widest decimal with the first argument's scale, as DuckDB's sum
  /// gives.
  std::string FillKernel(std::string_view text) const {
    const size_t colon = text.find(':');
    std::string patterns(text.substr(colon + 1));
    if (patterns.find("->") == std::string::npos) patterns += " -> $R";
    const auto replace = [&](std::string_view old_text, const std::string& new_text) {
      for (size_t at = patterns.find(old_text); at != std::string::npos; at = patterns.find(old_text)) {
        patterns.replace(at, old_text.size(), new_text);
      }
    };
    replace("->", ",");
    replace("$R", fmt::format("${}", types_.size()));
    replace("$W", fmt::format("decimal(38,{})", types_.empty() ? 0 : types_[0].scale()));
    const std::vector<DataType> known = Concatenate(types_, {expression_.type});
    std::vector<DataType> types;
    for (const plan::TypePattern& pattern : plan::ParseTypePatterns(patterns)) {
      types.push_back(plan::TypeMatcher(call_.settings).Instantiate(pattern, known));
    }
    const DataType result = types.back();
    types.pop_back();
    return Register(text.substr(0, colon), types, result);
  }

  std::string FillVariable(std::string_view name) {
    std::string& variable = variables_[std::string(name)];
    if (variable.empty()) variable = writer_.NewName(name);
    return variable;
  }

  std::string FillAggregatePart(std::string_view name) {
    const auto rest = std::span(expression_.children).subspan(arguments_.size());
    if (name == "distinct") return aggregate_->distinct ? "DISTINCT " : "";
    if (name == "kept") return aggregate_->ignore_nulls ? arguments_.at(0) + " IS NOT NULL" : "TRUE";
    if (name == "nulls") return aggregate_->ignore_nulls ? " IGNORE NULLS" : "";
    if (name == "order")
      return aggregate_->order.empty() ? "" : " ORDER BY " + writer_.WriteOrder(rest, aggregate_->order);
    if (!ConsumePrefix(name, "over")) ThrowUnknownPlaceholder(name);
    std::vector<std::string> conditions;
    if (aggregate_->has_filter) conditions.push_back(writer_.Write(rest.back()));
    if (ConsumePrefix(name, ":")) conditions.push_back(Fill(name));
    return conditions.empty() ? over_ : fmt::format(" FILTER (WHERE {}){}", fmt::join(conditions, " AND "), over_);
  }

  [[noreturn]] void ThrowUnknownPlaceholder(std::string_view name) const {
    ThrowInternal(fmt::format("a template of {} has the unknown placeholder {}", call_.function->name, name));
  }

  const plan::Expression& expression_;
  const plan::AggregateCall* aggregate_;
  const plan::Call& call_;
  ExpressionWriter& writer_;
  const std::string& over_;
  std::vector<std::string> arguments_;
  std::vector<DataType> types_;
  std::map<std::string, std::string> variables_;
};

}  // namespace

std::string WriteCall(const plan::Expression& call, ExpressionWriter& writer, const std::string& over) {
  return TemplateFiller(call, writer, over).Write();
}

}  // namespace mlv::engine
