#include "plan/fingerprint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/overloaded.h"
#include "base/text.h"
#include "base/value_text.h"
#include "plan/functions/function.h"
#include "plan/used_columns.h"

namespace mlv::plan {
namespace {

std::string SpellOrder(const std::vector<SortOrder>& order) {
  std::string text;
  for (const SortOrder& key : order) text += fmt::format("{:d}{:d} ", key.descending, key.nulls_first);
  return text;
}

std::string SpellCall(const Call& call) {
  return fmt::format("{} {:d} {}", call.function->name, call.settings.ansi, call.settings.time_zone);
}

std::string SpellValue(const Value& value, const DataType& type) {
  return value.is_null() ? "NULL" : QuoteString(FormatValue(value, type));
}

std::string SpellFrame(const WindowFrame& frame) {
  return fmt::format("{:d} {} {}", frame.is_range, SpellValue(frame.start.offset, frame.offset_type),
                     SpellValue(frame.end.offset, frame.offset_type));
}

/// Spells out the settings of a node, which are everything but its expressions and inputs.
std::string SpellOptions(const Plan::Node& node) {
  const Overloaded spell{
      // The lake's own name is left out, since a copy of the lake has another.
      [](const Scan& scan) {
        const std::span name(scan.table->name());
        return fmt::format("{}", name.last(std::min<size_t>(name.size(), 2)));
      },
      [](const Range& range) { return fmt::format("{} {} {}", range.start, range.end, range.step); },
      [](const Join& join) { return fmt::format("{} {:d}", static_cast<int>(join.kind), join.lateral); },
      [](const Aggregate& aggregate) { return fmt::format("{} {}", aggregate.keys.size(), aggregate.grouping_sets); },
      [](const Generate& generate) { return fmt::format("{:d}", generate.outer); },
      [](const SetOperation& set) { return fmt::format("{} {:d}", static_cast<int>(set.kind), set.all); },
      [](const Sort& sort) { return SpellOrder(sort.order); },
      [](const Limit& limit) { return fmt::format("{} {}", limit.count.value_or(-1), limit.offset); },
      [](const Values& values) { return std::to_string(values.rows.size()); },
      [](const Filter&) { return std::string(); },
      [](const Project&) { return std::string(); },
      [](const Window&) { return std::string(); },
      [](const Distinct&) { return std::string(); },
      [](const Recursion&) { return std::string(); },
      [](const RecursionStep&) { return std::string(); }};
  return std::visit(spell, node);
}

/// Writes a line for each node, inputs first. A column is named after the node that first outputs it.
class Fingerprinter {
 public:
  explicit Fingerprinter(std::unordered_set<ColumnId> used) : used_(std::move(used)) {}

  void Add(const Plan& node) {
    const size_t number = numbers_.size();
    numbers_[&node] = number;
    text_ += fmt::format("{} {}:", node.node.index(), SpellOptions(node.node));
    for (const PlanPtr& input : node.inputs) text_ += fmt::format(" #{}", numbers_.at(input.get()));
    for (const ExpressionPtr& expression : UsedExpressions(node)) text_ += " " + Spell(*expression);
    text_ += '\n';
    const auto* scan = node.As<Scan>();
    // These two pass on whatever columns a table gains, so only their used ones are counted. Any other node's own
    // columns come last, and are counted from the end.
    const bool counts_used = node.As<Project>() != nullptr || node.As<SetOperation>() != nullptr;
    size_t used = 0;
    for (size_t index = 0; index < node.columns.size(); ++index) {
      const Column& column = node.columns[index];
      if (columns_.contains(column.id) || !used_.contains(column.id)) continue;
      const size_t position = counts_used ? used++ : node.columns.size() - index;
      const std::string name = scan != nullptr ? Quote(column.name) : std::to_string(position);
      columns_[column.id] = fmt::format("{}.{}", number, name);
    }
  }

  std::string Finish(const Plan& root) {
    for (const Column& column : root.columns) text_ += fmt::format("{} {},", NameOf(column.id), column.type.ToSql());
    return std::move(text_);
  }

 private:
  /// Leaves out a projection's unused expressions. `*` passes on every column, so otherwise a column that is added to a
  /// table would change the fingerprint.
  Expressions UsedExpressions(const Plan& node) const {
    const auto* project = node.As<Project>();
    if (project == nullptr) return ExpressionsOf(node);
    Expressions used;
    for (size_t index = 0; index < node.columns.size(); ++index) {
      if (used_.contains(node.columns[index].id)) used.push_back(project->expressions[index]);
    }
    return used;
  }

  /// Returns a column's name. A lambda's parameter, or an enclosing query's column, is numbered when it is first met.
  const std::string& NameOf(ColumnId column) {
    if (!columns_.contains(column)) columns_[column] = fmt::format("${}", other_columns_++);
    return columns_.at(column);
  }

  std::string Spell(const Expression& expression) {
    const Overloaded spell{
        [&](const Literal& literal) { return SpellValue(literal.value, expression.type); },
        [&](const ColumnReference& reference) { return NameOf(reference.id); },
        [](const Cast& cast) { return fmt::format("{} {}", static_cast<int>(cast.mode), cast.time_zone); },
        [](const Call& call) { return SpellCall(call); },
        [](const Case&) { return std::string(); },
        [](const FieldAccess& access) { return std::to_string(access.index); },
        [&](const Lambda& lambda) {
          std::string names;
          for (const Column& parameter : lambda.parameters) names += NameOf(parameter.id);
          return names;
        },
        [&](const Subquery& subquery) {
          return fmt::format("{} #{}", static_cast<int>(subquery.kind), numbers_.at(subquery.plan.get()));
        },
        [](const AggregateCall& call) {
          return fmt::format("{} {:d}{:d}{:d} {}", SpellCall(call.call), call.distinct, call.ignore_nulls,
                             call.has_filter, SpellOrder(call.order));
        },
        [](const WindowCall& call) {
          return fmt::format("{} {}{}", call.partition_count, SpellOrder(call.order),
                             call.frame ? SpellFrame(*call.frame) : "");
        }};
    std::string text = fmt::format("({} {} ", expression.node.index(), expression.type.ToSql());
    text += std::visit(spell, expression.node);
    for (const ExpressionPtr& child : expression.children) text += Spell(*child);
    return text + ')';
  }

  std::unordered_set<ColumnId> used_;
  std::map<const Plan*, size_t> numbers_;
  std::map<ColumnId, std::string> columns_;
  size_t other_columns_ = 0;
  std::string text_;
};

}  // namespace

std::string Fingerprint(const PlanPtr& plan) {
  Fingerprinter fingerprinter(UsedColumns(plan));
  VisitPlans(plan, [&](const PlanPtr& node) { fingerprinter.Add(*node); });
  return fingerprinter.Finish(*plan);
}

}  // namespace mlv::plan
