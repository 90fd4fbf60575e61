#include "engine/embedded/join_tree.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>

#include "engine/embedded/sql/raising.h"
#include "plan/join_graph.h"
#include "plan/transform.h"
#include "plan/volatility.h"

namespace mlv::engine {
namespace {

using InputPair = std::pair<size_t, size_t>;

/// The conditions between two inputs.
struct JoinEdge {
  /// The operands of the equalities, over the pair's first input and over its second. Empty if there is no equality.
  std::array<plan::Expressions, 2> keys;
  /// The share of all pairs of rows that match, or a bound on it.
  double selectivity = 1;
};

struct JoinTerm {
  plan::ExpressionPtr condition;
  /// The inputs that must be joined before the term is tested. If the set is empty, the term is tested after all joins.
  std::set<size_t> inputs;
};

/// Whether a term must be tested last: a correlated subquery is costly for each row, and a random term must be drawn
/// once for each row of the result.
bool MustWaitForAllInputs(const plan::ExpressionPtr& term) {
  if (plan::VolatilityOf(term) == plan::Volatility::kRandom) return true;
  if (!plan::HasSubquery(term)) return false;
  const auto* subquery = term->As<plan::Subquery>();
  return subquery == nullptr || !plan::OuterColumns(subquery->plan).empty() || CanRaise(term);
}

class JoinTreeBuilder {
 public:
  JoinTreeBuilder(std::vector<plan::PlanPtr> inputs, const plan::Expressions& conditions, KeyStatistics& statistics)
      : parts_(std::move(inputs)), rows_(parts_.size()), part_of_input_(parts_.size()), statistics_(statistics) {
    std::iota(part_of_input_.begin(), part_of_input_.end(), 0);
    for (const plan::ExpressionPtr& condition : conditions) AddTerm(condition);
    for (size_t input = 0; input < parts_.size(); ++input) {
      parts_[input] = Filtered(parts_[input], TakeTermsOf(input));
      rows_[input] = statistics_.EstimateRows(parts_[input]);
    }
  }

  plan::PlanPtr Build() && {
    MeasureInputs();
    while (const InputPair* pair = FindSmallestJoin()) Merge(*pair);
    plan::PlanPtr product;
    for (const plan::PlanPtr& part : parts_) {
      if (part) product = product ? plan::MakeJoin(plan::JoinKind::kInner, product, part, nullptr) : part;
    }
    plan::Expressions rest;
    for (const JoinTerm& term : terms_) rest.push_back(term.condition);
    return Filtered(product, std::move(rest));
  }

 private:
  static plan::PlanPtr Filtered(const plan::PlanPtr& rows, plan::Expressions terms) {
    return terms.empty() ? rows : plan::MakeFilter(rows, plan::MakeConjunction(std::move(terms)));
  }

  void AddTerm(const plan::ExpressionPtr& condition) {
    std::set<size_t> inputs = plan::InputsRead(condition, parts_);
    if (MustWaitForAllInputs(condition) || (inputs.size() > 1 && plan::HasSubquery(condition))) inputs.clear();
    if (inputs.size() == 2) AddToEdge({*inputs.begin(), *inputs.rbegin()}, *condition);
    terms_.push_back({.condition = condition, .inputs = std::move(inputs)});
  }

  void AddToEdge(const InputPair& pair, const plan::Expression& condition) {
    JoinEdge& edge = edges_[pair];
    if (!plan::IsCallOf(condition, "=") && !plan::IsCallOf(condition, "<=>")) return;
    for (size_t side = 0; side < 2; ++side) {
      const plan::ExpressionPtr& first = condition.children[side];
      const plan::ExpressionPtr& second = condition.children[1 - side];
      if (plan::IsOver(first, parts_[pair.first]->columns) && plan::IsOver(second, parts_[pair.second]->columns)) {
        edge.keys[0].push_back(first);
        edge.keys[1].push_back(second);
      }
    }
  }

  /// Returns the inputs that are too costly to measure without need: the largest, and the second largest if it is
  /// close. The statistics of the smaller inputs mostly bound their joins with these. A join of the two large inputs
  /// counts as a cross product, so it comes last.
  std::set<size_t> FindLargeInputs() const {
    constexpr double kMostRatio = 10;
    std::vector<size_t> by_size = part_of_input_;
    std::ranges::stable_sort(by_size, std::greater(), [&](size_t input) { return rows_[input]; });
    if (rows_[by_size[1]] * kMostRatio < rows_[by_size[0]]) return {by_size[0]};
    return {by_size[0], by_size[1]};
  }

  void MeasureInputs() {
    const std::set<size_t> large = FindLargeInputs();
    for (size_t input = 0; input < parts_.size(); ++input) {
      if (!large.contains(input)) Measure(input);
    }
    const auto may_grow = [&](const auto& entry) {
      const auto& [pair, edge] = entry;
      return large.contains(pair.first) != large.contains(pair.second) &&
             RowsOfJoin(pair, edge) > 2 * std::max(rows_[pair.first], rows_[pair.second]);
    };
    if (std::ranges::none_of(edges_, may_grow)) return;
    for (const size_t input : large) Measure(input);
  }

  void Measure(size_t input) {
    std::vector<JoinEdge*> touching;
    std::vector<plan::Expressions> keys;
    for (auto& [pair, edge] : edges_) {
      if (edge.keys[0].empty() || (pair.first != input && pair.second != input)) continue;
      touching.push_back(&edge);
      keys.push_back(edge.keys[pair.first == input ? 0 : 1]);
    }
    if (keys.empty()) return;
    const KeyProfile profile = statistics_.Profile(parts_[input], keys);
    rows_[input] = profile.rows;
    for (size_t index = 0; index < touching.size(); ++index) {
      touching[index]->selectivity = std::min(touching[index]->selectivity, profile.match_chances[index]);
    }
  }

  /// Estimates a join's rows by one edge. Other edges between the same two parts are ignored, as they may be redundant.
  double RowsOfJoin(const InputPair& pair, const JoinEdge& edge) const {
    return std::max(rows_[part_of_input_[pair.first]] * rows_[part_of_input_[pair.second]] * edge.selectivity, 1.0);
  }

  /// Returns the pair of inputs whose join has the fewest rows, or null if no edge connects two different parts.
  const InputPair* FindSmallestJoin() const {
    const InputPair* smallest = nullptr;
    double fewest_rows = 0;
    for (const auto& [pair, edge] : edges_) {
      if (part_of_input_[pair.first] == part_of_input_[pair.second]) continue;
      if (smallest != nullptr && RowsOfJoin(pair, edge) >= fewest_rows) continue;
      smallest = &pair;
      fewest_rows = RowsOfJoin(pair, edge);
    }
    return smallest;
  }

  void Merge(const InputPair& pair) {
    size_t larger = part_of_input_[pair.first];
    size_t smaller = part_of_input_[pair.second];
    if (rows_[larger] < rows_[smaller]) std::swap(larger, smaller);
    rows_[larger] = RowsOfJoin(pair, edges_.at(pair));
    std::ranges::replace(part_of_input_, smaller, larger);
    parts_[larger] = plan::MakeJoin(plan::JoinKind::kInner, parts_[larger], std::exchange(parts_[smaller], nullptr),
                                    plan::MakeConjunction(TakeTermsOf(larger)));
  }

  /// Removes and returns the terms whose inputs are all in the part. Their order is kept, since one may guard the next.
  plan::Expressions TakeTermsOf(size_t part) {
    plan::Expressions taken;
    std::erase_if(terms_, [&](const JoinTerm& term) {
      const auto is_in_part = [&](size_t input) { return part_of_input_[input] == part; };
      if (term.inputs.empty() || !std::ranges::all_of(term.inputs, is_in_part)) return false;
      taken.push_back(term.condition);
      return true;
    });
    return taken;
  }

  /// The subtrees built so far, at first one for each input. A join replaces one of its two parts and nulls the other.
  std::vector<plan::PlanPtr> parts_;
  std::vector<double> rows_;
  std::vector<size_t> part_of_input_;
  std::vector<JoinTerm> terms_;
  std::map<InputPair, JoinEdge> edges_;
  KeyStatistics& statistics_;
};

}  // namespace

plan::PlanPtr JoinSmallestFirst(std::vector<plan::PlanPtr> inputs, const plan::Expressions& conditions,
                                KeyStatistics& statistics) {
  return JoinTreeBuilder(std::move(inputs), conditions, statistics).Build();
}

}  // namespace mlv::engine
