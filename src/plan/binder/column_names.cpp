#include "plan/binder/column_names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/append.h"
#include "base/overloaded.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/value_text.h"
#include "plan/binder/call_arguments.h"
#include "plan/binder/call_binder.h"
#include "plan/binder/star.h"
#include "plan/binder/window_binder.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/functions/registry.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kLambdaVariable = "namedlambdavariable()";

std::string ShowLiteral(const Value& value, const DataType& type) {
  if (value.is_null()) return "NULL";
  if (type.Is(TypeId::kBinary)) {
    std::string digits;
    for (const char byte : value.text()) digits += fmt::format("{:02X}", static_cast<unsigned char>(byte));
    return "X'" + digits + "'";
  }
  const std::string text = FormatValue(value, type, {}, SmallDecimals::kWithExponent);
  return type.Is(TypeId::kDate) ? "DATE '" + text + "'" : text;
}

/// Chooses among the lines of FunctionSpec::display: the last one that mentions no argument which the call lacks.
std::string_view ChooseDisplay(std::string_view display, size_t argument_count) {
  const size_t missing = display.find(fmt::format("{{{}}}", argument_count));
  if (display.find('\n') < missing)
    display = display.substr(0, missing == std::string_view::npos ? missing : display.rfind('\n', missing));
  return display.substr(display.rfind('\n') + 1);
}

/// Fills in a display template's "{name}", "{NAME}", "{0}", "{*}" and "{1*}" (the arguments from the second on).
std::string FillDisplay(std::string_view display, std::string_view name, const Texts& arguments) {
  std::string text;
  display = ChooseDisplay(display, arguments.size());
  while (!display.empty()) {
    if (ConsumePrefix(display, "{name}")) {
      text += name;
    } else if (ConsumePrefix(display, "{NAME}")) {
      text += ToUpper(name);
    } else if (ConsumePrefix(display, "{")) {
      const size_t first = std::min(static_cast<size_t>(ConsumeNumber(display, 0, 1).value_or(0)), arguments.size());
      const size_t count = ConsumePrefix(display, "*") ? arguments.size() : 1;
      text += fmt::format(
          "{}", fmt::join(std::span(arguments).subspan(first, std::min(count, arguments.size() - first)), ", "));
      ConsumePrefix(display, "}");
    } else {
      text += display.front();
      display.remove_prefix(1);
    }
  }
  return text;
}

/// Appends the default values of the arguments that the call leaves out, since Spark shows them in the name.
void AddDefaultArguments(const FunctionSpec& function, bool takes_bytes, Texts& arguments) {
  const auto* form = std::ranges::find_if(function.forms, [&](const FunctionForm& candidate) {
    return SignatureOf(candidate).Takes(arguments.size()) && (!takes_bytes || candidate.signature.starts_with("bytes"));
  });
  if (form == function.forms.end()) return;
  const std::vector<Parameter>& parameters = SignatureOf(*form).parameters;
  while (arguments.size() < parameters.size()) {
    std::string& text = arguments.emplace_back(parameters[arguments.size()].default_sql);
    if (text.starts_with('\'')) std::erase(text, '\'');
  }
}

struct ShownOperand {
  std::string text;
  DataType type;
};

/// Names arithmetic on dates, timestamps and intervals after the function to which Spark rewrites it, such as date_add.
/// Returns nothing if the operator keeps its usual name.
std::optional<std::string> NameTimeArithmetic(std::string_view sign, ShownOperand left, ShownOperand right) {
  if (sign == "*" && right.type.Is(TypeId::kCalendarInterval)) std::swap(left, right);
  if ((sign == "*" || sign == "/") && left.type.Is(TypeId::kCalendarInterval))
    return fmt::format("{}_interval({}, {})", sign == "*" ? "multiply" : "divide", left.text, right.text);
  if (sign == "/") return std::nullopt;
  if (sign == "*")
    return right.type.IsInterval() ? std::optional(fmt::format("({} * {})", right.text, left.text)) : std::nullopt;
  const auto is_start = [](const DataType& type) { return type.IsDatetime() || type.Is(TypeId::kString); };
  const bool adds = sign == "+";
  if (adds && !is_start(left.type)) std::swap(left, right);
  const bool is_date = left.type.Is(TypeId::kDate);
  if (is_date && right.type.IsIntegral())
    return fmt::format("date_{}({}, {})", adds ? "add" : "sub", left.text, right.text);
  const bool moves =
      right.type.IsInterval() || right.type.Is(TypeId::kCalendarInterval) || (adds && left.type.IsDatetime());
  if (!is_start(left.type) || !moves) return std::nullopt;
  if (!is_date || !right.type.IsInterval() || right.type.last_unit() != IntervalUnit::kDay)
    return fmt::format("{} {} {}", left.text, sign, right.text);
  const std::string days = fmt::format("extractansiintervaldays({})", right.text);
  return fmt::format("date_add({}, {})", left.text, adds ? days : "(- " + days + ")");
}

/// Returns the last key in a literal path such as '$.a.b[0]', or an empty string if the path has only indexes.
std::string LastKeyOf(const ast::Expression& path) {
  const auto* literal = std::get_if<ast::Literal>(&path.node);
  std::string_view rest =
      literal != nullptr && literal->type.Is(TypeId::kString) ? literal->value.text() : std::string_view();
  std::string key;
  while (!rest.empty()) {
    if (ConsumePrefix(rest, "['")) {
      key = rest.substr(0, rest.find('\''));
      rest.remove_prefix(key.size());
    } else if (ConsumePrefix(rest, ".")) {
      key = rest.substr(0, rest.find_first_of(".["));
    } else {
      rest.remove_prefix(1);
    }
  }
  return key;
}

/// Prints an expression the way Spark does when it names a column.
class ExpressionNamer {
 public:
  explicit ExpressionNamer(const ExpressionBinder& binder) : binder_(binder) {}

  std::string Show(const ast::Expression& expression) {
    const Overloaded rules{
        [&](const ast::Literal& literal) { return ShowLiteral(literal.value, literal.type); },
        [&](const ast::TimestampLiteral& literal) { return ShowTimestamp(literal); },
        [&](const ast::ColumnReference& column) { return ShowColumn(column.parts); },
        [&](const ast::Star&) { return std::string("*"); },
        [&](const ast::Call& call) { return ShowCall(call) + ShowModifiers(call); },
        [&](const ast::Alias& alias) { return Show(*alias.operand) + " AS " + alias.names[0].name; },
        [&](const ast::Cast& cast) {
          if (cast.type.IsNested()) return Show(*cast.operand);
          return fmt::format("{}CAST({} AS {})", cast.is_try ? "TRY_" : "", Show(*cast.operand), cast.type.ToSql());
        },
        [&](const ast::Case& choice) { return ShowCase(choice); },
        [&](const ast::Subscript& item) {
          return ShowPart(Show(*item.operand), TypeOfName(*item.operand), Show(*item.index));
        },
        [&](const ast::FieldAccess& access) { return Show(*access.operand) + "." + access.field.name; },
        [&](const ast::Lambda& lambda) { return ShowLambda(lambda); },
        [&](const ast::Subquery& subquery) { return ShowSubquery(subquery); }};
    return std::visit(rules, expression.node);
  }

 private:
  Texts ShowAll(const std::vector<ast::ExpressionPtr>& expressions) {
    Texts texts;
    for (const ast::ExpressionPtr& expression : expressions) {
      if (!std::holds_alternative<ast::Star>(expression->node)) {
        texts.push_back(Show(*expression));
        continue;
      }
      for (const Name& name : ExpandStar(*expression, binder_)) texts.push_back(name.name);
    }
    return texts;
  }

  /// Returns the type of a column or of a field within it. For any other expression it returns the type of NULL.
  DataType TypeOfName(const ast::Expression& expression) const {
    const auto* column = std::get_if<ast::ColumnReference>(&expression.node);
    return column != nullptr && lambda_parameters_.empty() ? binder_.Bind(expression)->type : DataType();
  }

  /// Finds an operand's type by binding it again. That is too costly with nested subqueries and impossible in a lambda,
  /// so there it returns the type of NULL.
  DataType TypeOfOperand(const ast::Expression& operand) const {
    const bool can_bind =
        !has_subquery_ && lambda_parameters_.empty() && !std::holds_alternative<ast::Star>(operand.node);
    return can_bind ? binder_.Bind(operand)->type : DataType();
  }

  static std::string ShowPart(const std::string& whole, const DataType& type, const std::string& part) {
    return type.Is(TypeId::kStruct) ? fmt::format("{}.{}", whole, part) : fmt::format("{}[{}]", whole, part);
  }

  std::string ShowTimestamp(const ast::TimestampLiteral& literal) const {
    const TimeZone zone = TimeZone::Get(binder_.settings().time_zone);
    // Spark shows the current date for 'today', but the name of a view's column must not change from day to day.
    const ExpressionPtr bound = binder_.Bind({.node = literal});
    const auto* fixed = bound->As<Literal>();
    return fmt::format("{} '{}'", DataType(literal.type).ToSql(),
                       fixed != nullptr ? FormatValue(fixed->value, literal.type, zone) : literal.text);
  }

  std::string ShowVariable(const Texts& parts) const {
    const ExpressionPtr value = binder_.Bind({.node = ast::ColumnReference{parts}});
    const bool is_marker = parts[0].starts_with(':') || parts[0].starts_with('?');
    return is_marker ? ShowLiteral(std::get<Literal>(value->node).value, value->type) : parts.back();
  }

  std::string ShowColumn(Texts parts) const {
    if (std::ranges::count(lambda_parameters_, ToLower(parts[0])) > 0) {
      parts[0] = kLambdaVariable;
      return fmt::format("{}", fmt::join(parts, "."));
    }
    const NameMatch match = FindName(binder_.clause().scope, parts);
    if (match.name == nullptr && FindFunction(ToLower(parts[0])) == nullptr) return ShowVariable(parts);
    if (match.name == nullptr) return EqualsIgnoreCase(parts[0], "grouping__id") ? parts[0] : ToLower(parts[0]) + "()";
    std::string text = parts[match.parts_used - 1];
    ExpressionPtr value = match.name->value;
    for (const std::string& part : std::span(parts).subspan(match.parts_used)) {
      text += value->type.Is(TypeId::kMap) ? "[" + part + "]" : "." + part;
      value = BindField(value, part, binder_.settings());
    }
    return text;
  }

  std::string ShowCall(const ast::Call& call) {
    if (FindFunction(call.name) == nullptr) return FillDisplay("{name}({*})", call.name, ShowAll(call.arguments));
    const FunctionSpec& function = *FindFunction(call.name);
    if (const std::optional<ast::Call> plain = WithPlainArguments(call, function)) return ShowCall(*plain);
    Texts arguments = ShowAll(call.arguments);
    if (function.name == "to_char" && TypeOfOperand(*call.arguments[0]).IsDatetime())
      return FillDisplay("date_format({*})", call.name, arguments);
    if (CountsRows(call)) arguments = {"1"};
    if (function.name == "and" || function.name == "or") {
      std::string text = arguments[0];
      for (const std::string& term : std::span(arguments).subspan(1)) {
        text = fmt::format("({} {} {})", text, ToUpper(function.name), term);
      }
      return text;
    }
    if (std::optional<std::string> text = ShowOperatorOnTimes(call, arguments)) return *text;
    const bool pads = function.name == "lpad" || function.name == "rpad";
    AddDefaultArguments(function, pads && TypeOfOperand(*call.arguments[0]).Is(TypeId::kBinary), arguments);
    if (call.distinct && !arguments.empty()) arguments[0].insert(0, "DISTINCT ");
    // Spark forgets which of its names a function was called by when it applies these clauses.
    const bool forgets_alias = call.ignore_nulls.value_or(false) || !call.within_group.empty();
    return FillDisplay(function.display.empty() ? "{name}({*})" : function.display,
                       forgets_alias ? function.name : call.name, arguments);
  }

  std::optional<std::string> ShowOperatorOnTimes(const ast::Call& call, const Texts& operands) const {
    const bool is_operator = operands.size() == 2 && call.name.size() == 1 && call.name.find_first_of("+-*/") == 0;
    if (!is_operator) return std::nullopt;
    const DataType right = TypeOfOperand(*call.arguments[1]);
    // An operator that gives a date is shown without parentheses, so a long chain of numbers is not bound again.
    if (right.IsNumeric() && operands[0].starts_with("((")) return std::nullopt;
    return NameTimeArithmetic(call.name, {operands[0], TypeOfOperand(*call.arguments[0])}, {operands[1], right});
  }

  std::string ShowWithinGroup(const ast::Call& call) {
    if (!call.name.starts_with("percentile") && call.name != "mode") return ShowOrder(call.within_group);
    // Spark shows the opposite direction for mode.
    const ast::SortItem& key = call.within_group[0];
    return fmt::format("ORDER BY {}{}", Show(*key.expression), key.descending != (call.name == "mode") ? " DESC" : "");
  }

  std::string ShowModifiers(const ast::Call& call) {
    std::string text;
    if (!call.within_group.empty()) text += fmt::format(" WITHIN GROUP ({})", ShowWithinGroup(call));
    if (call.filter) text += fmt::format(" FILTER (WHERE {})", Show(*call.filter));
    if (call.name == "nth_value" && call.ignore_nulls.value_or(false)) text += " ignore nulls";
    if (call.over) text += fmt::format(" OVER ({})", ShowWindow(call));
    return text;
  }

  std::string ShowOrder(const std::vector<ast::SortItem>& items) {
    Texts keys;
    for (const ast::SortItem& item : items) {
      keys.push_back(fmt::format("{} {} NULLS {}", Show(*item.expression), item.descending ? "DESC" : "ASC",
                                 item.nulls_first ? "FIRST" : "LAST"));
    }
    return fmt::format("ORDER BY {}", fmt::join(keys, ", "));
  }

  std::string ShowFrameBound(const ast::FrameBound& bound) {
    if (bound.edge == ast::FrameEdge::kCurrentRow) return "CURRENT ROW";
    const std::string side = bound.edge < ast::FrameEdge::kCurrentRow ? " PRECEDING" : " FOLLOWING";
    return (bound.offset ? Show(*bound.offset) : "UNBOUNDED") + side;
  }

  std::string ShowWindow(const ast::Call& call) {
    const ast::WindowSpecification& window = FollowWindowName(*call.over, *binder_.clause().named_windows);
    std::string text;
    if (!window.partition_by.empty())
      text += fmt::format("PARTITION BY {} ", fmt::join(ShowAll(window.partition_by), ", "));
    if (!window.order_by.empty()) text += ShowOrder(window.order_by) + " ";
    if (call.name == "lag" || call.name == "lead") {
      const std::optional<Value> rows =
          call.arguments.size() > 1 ? EvaluateConstant(Coerce(binder_.Bind(*call.arguments[1]), TypeId::kInt, {}))
                                    : Value(1);
      const int64_t offset = rows && !rows->is_null() ? rows->integer() : 1;
      return fmt::format("{0}ROWS BETWEEN {1} FOLLOWING AND {1} FOLLOWING", text,
                         call.name == "lag" ? -offset : offset);
    }
    const bool is_ordered = !window.order_by.empty();
    const bool counts_rows =
        FindFunction(call.name)->kind == FunctionKind::kWindow && call.name != "cume_dist" && call.name != "nth_value";
    const ast::WindowFrame frame = window.frame.value_or(
        ast::WindowFrame{.is_range = is_ordered && !counts_rows,
                         .start = {ast::FrameEdge::kUnboundedPreceding},
                         .end = {is_ordered ? ast::FrameEdge::kCurrentRow : ast::FrameEdge::kUnboundedFollowing}});
    return fmt::format("{}{} BETWEEN {} AND {}", text, frame.is_range ? "RANGE" : "ROWS", ShowFrameBound(frame.start),
                       ShowFrameBound(frame.end));
  }

  std::string ShowCase(const ast::Case& choice) {
    std::string text = "CASE";
    for (const ast::When& branch : choice.branches) {
      std::string condition = Show(*branch.condition);
      if (choice.operand) condition = fmt::format("({} = {})", Show(*choice.operand), condition);
      text += fmt::format(" WHEN {} THEN {}", condition, Show(*branch.result));
    }
    return text + (choice.otherwise ? " ELSE " + Show(*choice.otherwise) : "") + " END";
  }

  std::string ShowLambda(const ast::Lambda& lambda) {
    const size_t outer_count = lambda_parameters_.size();
    for (const ast::Identifier& parameter : lambda.parameters) lambda_parameters_.push_back(ToLower(parameter.name));
    const Texts parts =
        Concatenate({Show(*lambda.body)}, Texts(lambda.parameters.size(), std::string(kLambdaVariable)));
    lambda_parameters_.resize(outer_count);
    return fmt::format("lambdafunction({})", fmt::join(parts, ", "));
  }

  std::string ShowSubquery(const ast::Subquery& subquery) {
    has_subquery_ = true;
    Texts outer;
    if (const auto* known = binder_.environment().subqueries) {
      const auto bound =
          std::ranges::find(*known, subquery.query, [](const BoundSubquery& other) { return other.written.query; });
      std::set<const Plan*> seen;
      if (bound != known->end()) ListOuterColumns(*bound->value->As<Subquery>()->plan, seen, outer);
    }
    if (subquery.kind != ast::SubqueryKind::kIn)
      return FillDisplay("{name}({*})", subquery.kind == ast::SubqueryKind::kScalar ? "scalarsubquery" : "exists",
                         outer);
    return fmt::format("({} IN (listquery({})))", fmt::join(ShowAll(subquery.operands), ", "), fmt::join(outer, ", "));
  }

  /// Lists each mention that a subquery makes of this query's columns, from the top of its plan down, as Spark does.
  void ListOuterColumns(const Plan& plan, std::set<const Plan*>& seen, Texts& names) const {
    if (!seen.insert(&plan).second) return;
    const Names& columns = *binder_.clause().scope->names;
    VisitExpressions(plan, [&](const Expression& part) {
      const auto* column = part.As<ColumnReference>();
      const auto found = std::ranges::find_if(columns, [&](const Name& name) {
        const auto* own = name.value->As<ColumnReference>();
        return column != nullptr && own != nullptr && own->id == column->id;
      });
      if (found != columns.end()) names.push_back(found->name);
    });
    for (const PlanPtr& input : plan.inputs) ListOuterColumns(*input, seen, names);
  }

  const ExpressionBinder& binder_;
  Texts lambda_parameters_;
  bool has_subquery_ = false;
};

}  // namespace

std::string DefaultColumnName(const ast::Expression& expression, const ExpressionBinder& binder) {
  // A column keeps its name, and `value:a.b` is named after its last key, even under a single cast.
  const auto* cast = std::get_if<ast::Cast>(&expression.node);
  const ast::Expression& operand = cast != nullptr ? *cast->operand : expression;
  if (const auto* path = std::get_if<ast::Call>(&operand.node); path != nullptr && path->name == ":") {
    if (std::string key = LastKeyOf(*path->arguments.at(1)); !key.empty()) return key;
  }
  const auto* column = std::get_if<ast::ColumnReference>(&operand.node);
  const NameMatch match = column != nullptr ? FindName(binder.clause().scope, column->parts) : NameMatch();
  if (match.name != nullptr && (cast == nullptr || match.parts_used == column->parts.size()))
    return column->parts.back();
  return ExpressionNamer(binder).Show(expression);
}

}  // namespace mlv::plan
