#include "unit/sql/tree_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "base/overloaded.h"
#include "base/value_text.h"

namespace mlv::sql {
namespace {

std::string ItemText(const ast::Identifier& name) { return name.name; }
std::string ItemText(const ast::ExpressionPtr& expression) { return TreeText(expression); }
std::string ItemText(const ast::QueryPtr& query) { return TreeText(query); }
std::string ItemText(const ast::SortItem& item) {
  return TreeText(item.expression) + (item.descending ? " desc" : "") + (item.nulls_first ? "" : " last");
}

template <typename Item>
std::string ListText(const std::vector<Item>& items) {
  std::string text;
  for (const Item& item : items) text += (text.empty() ? "" : ", ") + ItemText(item);
  return text;
}

std::string Labelled(std::string_view label, const std::string& text) {
  return text.empty() ? "" : fmt::format(" {} {}", label, text);
}

std::string CallText(const ast::Call& call) {
  std::string text = fmt::format("{}({}{})", call.name, call.distinct ? "distinct " : "", ListText(call.arguments));
  text += Labelled("within", ListText(call.within_group)) + Labelled("filter", TreeText(call.filter));
  if (call.ignore_nulls.value_or(false)) text += " ignore";
  if (!call.over) return text;
  return text + Labelled("over", call.over->name ? call.over->name->name : "") +
         Labelled("partition", ListText(call.over->partition_by)) + Labelled("order", ListText(call.over->order_by));
}

std::string CaseText(const ast::Case& node) {
  std::string text = "case[" + TreeText(node.operand);
  for (const ast::When& branch : node.branches) {
    text += fmt::format(" {}:{}", TreeText(branch.condition), TreeText(branch.result));
  }
  return text + Labelled("else", TreeText(node.otherwise)) + "]";
}

std::string SelectText(const ast::Select& select) {
  std::string text = (select.distinct ? "distinct " : "") + ListText(select.items) +
                     Labelled("from", TreeText(select.from)) + Labelled("where", TreeText(select.where));
  if (const auto& group = select.group_by) {
    text += group->all ? " group*" : fmt::format(" group {} {}", ListText(group->keys), group->sets);
  }
  return text + Labelled("having", TreeText(select.having)) + Labelled("qualify", TreeText(select.qualify));
}

std::string JoinText(const ast::Join& join) {
  constexpr std::array kKinds{"inner", "left", "right", "full", "semi", "anti"};
  return fmt::format("({} {} {}{}{})", TreeText(join.left), kKinds.at(static_cast<size_t>(join.kind)),
                     TreeText(join.right), Labelled("on", TreeText(join.on)),
                     Labelled("using", ListText(join.using_columns)));
}

}  // namespace

std::string TreeText(const ast::ExpressionPtr& expression) {
  if (!expression) return {};
  const Overloaded text{
      [](const ast::Literal& node) { return FormatValue(node.value, node.type); },
      [](const ast::TimestampLiteral& node) { return node.text; },
      [](const ast::ColumnReference& node) { return fmt::to_string(fmt::join(node.parts, ".")); },
      [](const ast::Star& node) {
        return fmt::format("{}*{}", fmt::join(node.qualifier, "."), std::string(node.except.size(), '-'));
      },
      [](const ast::Call& node) { return CallText(node); },
      [](const ast::Alias& node) { return TreeText(node.operand) + " as " + ListText(node.names); },
      [](const ast::Cast& node) { return TreeText(node.operand) + (node.is_try ? "?:" : "::") + node.type.ToString(); },
      [](const ast::Case& node) { return CaseText(node); },
      [](const ast::Subscript& node) { return TreeText(node.operand) + "[" + TreeText(node.index) + "]"; },
      [](const ast::FieldAccess& node) { return TreeText(node.operand) + "->" + node.field.name; },
      [](const ast::Lambda& node) { return ListText(node.parameters) + " => " + TreeText(node.body); },
      [](const ast::Subquery& node) { return ListText(node.operands) + TreeText(node.query); }};
  return std::visit(text, expression->node);
}

std::string TreeText(const ast::RelationPtr& relation) {
  if (!relation) return {};
  const Overloaded text{
      [](const ast::TableReference& node) {
        return fmt::format("{}{}", fmt::join(node.name.parts, "."), Labelled("at", TreeText(node.version)));
      },
      [](const ast::FileRead& node) { return node.path; },
      [](const ast::DerivedTable& node) { return TreeText(node.query); },
      [](const ast::TableFunction& node) { return TreeText(node.call); },
      [](const ast::AliasedRelation& node) {
        return TreeText(node.input) + "@" + node.alias.name + Labelled("with", ListText(node.columns));
      },
      [](const ast::Join& node) { return JoinText(node); },
      [](const ast::LateralView& node) {
        return TreeText(node.input) + " view " + TreeText(node.call) + " as " + ListText(node.columns);
      },
      [](const ast::Pivot& node) {
        return TreeText(node.input) + " pivot " + ListText(node.aggregates) + " in " + ListText(node.values);
      },
      [](const ast::Unpivot& node) { return fmt::format("{} unpivot {}", TreeText(node.input), node.groups.size()); }};
  return std::visit(text, relation->node);
}

std::string TreeText(const ast::QueryPtr& query) {
  const Overloaded body{
      [](const ast::UnparsedQuery&) { return std::string("(unread)"); },
      [](const ast::Select& node) { return SelectText(node); },
      [](const ast::Values& node) { return fmt::format("values {}x{}", node.rows.size(), node.rows[0].size()); },
      [](const ast::SetOperation& node) {
        constexpr std::array kKinds{"union", "intersect", "except"};
        return fmt::format("{}{} {}", kKinds.at(static_cast<size_t>(node.kind)), node.all ? " all" : "",
                           ListText(node.inputs));
      },
      [](const ast::QueryPtr& node) { return TreeText(node); }};
  std::string text = "{";
  for (const ast::CommonTable& table : query->with) text += table.name.name + "=" + TreeText(table.query) + " ";
  return text + std::visit(body, query->body) + Labelled("order", ListText(query->order_by)) +
         Labelled("limit", TreeText(query->limit)) + Labelled("offset", TreeText(query->offset)) + "}";
}

}  // namespace mlv::sql
