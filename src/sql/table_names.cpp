#include "sql/table_names.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "base/text.h"
#include "sql/parser.h"

namespace mlv::sql {
namespace {

/// Collects the tables, files and functions that a query names. Walk has an overload for each kind of node and no
/// catch-all, so a new kind does not compile until it is handled.
class TableFinder {
 public:
  explicit TableFinder(const ast::Query& query) { Walk(query); }

  const std::vector<ast::QualifiedName>& tables() const { return found_; }
  const std::vector<ast::FileRead>& files() const { return files_; }
  const std::set<std::string>& functions() const { return functions_; }

 private:
  void WalkAll(const auto&... parts) { (Walk(parts), ...); }

  template <typename Node>
  void Walk(const std::shared_ptr<const Node>& node) {
    if (node) Walk(*node);
  }

  template <typename Node>
  void Walk(const std::optional<Node>& node) {
    if (node) Walk(*node);
  }

  template <typename Node>
  void Walk(const std::vector<Node>& nodes) {
    for (const Node& node : nodes) Walk(node);
  }

  template <typename... Nodes>
  void Walk(const std::variant<Nodes...>& choice) {
    std::visit([this](const auto& node) { this->Walk(node); }, choice);
  }

  void Walk(const ast::Query& query) {
    const size_t outer = common_tables_.size();
    for (const ast::CommonTable& table : query.with) {
      if (!query.recursive) Walk(table.query);
      common_tables_.push_back(ToLower(table.name.name));
      if (query.recursive) Walk(table.query);
    }
    if (query.function) {
      for (const ast::Parameter& parameter : query.function->parameters) Walk(parameter.default_value);
    }
    WalkAll(query.body, query.order_by, query.limit, query.offset);
    common_tables_.resize(outer);
  }

  void Walk(const ast::Select& select) {
    WalkAll(select.from, select.items, select.where, select.group_by, select.having, select.windows, select.qualify);
  }

  void Walk(const ast::TableReference& table) {
    const std::vector<std::string>& parts = table.name.parts;
    if (parts.size() > 1 || std::ranges::count(common_tables_, ToLower(parts[0])) == 0) found_.push_back(table.name);
  }

  void Walk(const ast::TableFunction& table) {
    const auto& call = std::get<ast::Call>(table.call->node);
    Walk(call);
    if (call.name != "rejected_rows" || call.arguments.size() != 1) return;
    const ast::Expression& view = *call.arguments[0];
    if (const auto* name = std::get_if<ast::ColumnReference>(&view.node))
      found_.push_back({name->parts, view.position});
    if (const auto* text = std::get_if<ast::Literal>(&view.node); text != nullptr && text->type.Is(TypeId::kString))
      found_.push_back({ParseName(text->value.text()).parts, view.position});
  }

  void Walk(const ast::FileRead& files) { files_.push_back(files); }
  void Walk(const ast::UnparsedQuery& query) { found_ = query.tables; }
  void Walk(const ast::Values& values) { Walk(values.rows); }
  void Walk(const ast::SetOperation& operation) { Walk(operation.inputs); }
  void Walk(const ast::GroupBy& grouping) { Walk(grouping.keys); }
  void Walk(const ast::NamedWindow& window) { Walk(window.specification); }
  void Walk(const ast::WindowSpecification& window) { WalkAll(window.partition_by, window.order_by); }
  void Walk(const ast::SortItem& item) { Walk(item.expression); }

  void Walk(const ast::Relation& relation) { Walk(relation.node); }
  void Walk(const ast::DerivedTable& table) { Walk(table.query); }
  void Walk(const ast::AliasedRelation& aliased) { Walk(aliased.input); }
  void Walk(const ast::Join& join) { WalkAll(join.left, join.right, join.on); }
  void Walk(const ast::LateralView& view) { WalkAll(view.input, view.call); }
  void Walk(const ast::Pivot& pivot) { WalkAll(pivot.input, pivot.aggregates, pivot.columns, pivot.values); }
  void Walk(const ast::Unpivot& unpivot) { WalkAll(unpivot.input, unpivot.groups); }
  void Walk(const ast::UnpivotGroup& group) { Walk(group.columns); }

  void Walk(const ast::Expression& expression) { Walk(expression.node); }
  void Walk(const ast::Call& call) {
    functions_.insert(call.name);
    WalkAll(call.arguments, call.within_group, call.filter, call.over);
  }
  void Walk(const ast::Star& star) { Walk(star.replacement); }
  void Walk(const ast::Alias& alias) { Walk(alias.operand); }
  void Walk(const ast::Cast& cast) { Walk(cast.operand); }
  void Walk(const ast::Case& choice) { WalkAll(choice.operand, choice.branches, choice.otherwise); }
  void Walk(const ast::When& branch) { WalkAll(branch.condition, branch.result); }
  void Walk(const ast::Subscript& subscript) { WalkAll(subscript.operand, subscript.index); }
  void Walk(const ast::FieldAccess& access) { Walk(access.operand); }
  void Walk(const ast::Lambda& lambda) { Walk(lambda.body); }
  void Walk(const ast::Subquery& subquery) { WalkAll(subquery.operands, subquery.query); }
  static void Walk(const ast::Literal& /*leaf*/) {}
  static void Walk(const ast::TimestampLiteral& /*leaf*/) {}
  static void Walk(const ast::ColumnReference& /*leaf*/) {}

  std::vector<std::string> common_tables_;
  std::vector<ast::QualifiedName> found_;
  std::vector<ast::FileRead> files_;
  std::set<std::string> functions_;
};

}  // namespace

std::vector<ast::QualifiedName> TablesNamedIn(const ast::Query& query) { return TableFinder(query).tables(); }

std::set<std::string> FunctionsCalledIn(const ast::Query& query) { return TableFinder(query).functions(); }

std::vector<ast::FileRead> FilesNamedIn(const ast::Query& query) { return TableFinder(query).files(); }

}  // namespace mlv::sql
