#include <fmt/format.h>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "sql/grammar.h"
#include "sql/parser_limits.h"

namespace mlv::sql {
namespace {

using KeySet = std::vector<size_t>;
using KeySets = std::vector<KeySet>;

/// Reads a GROUP BY clause, multiplying out its ROLLUP, CUBE and GROUPING SETS.
class GroupByReader {
 public:
  explicit GroupByReader(TokenStream& tokens) : tokens_(tokens), start_(tokens.offset()) {}

  ast::GroupBy Read() {
    std::vector<KeySets> factors;
    KeySets plain_keys;
    for (bool more = true; more; more = tokens_.Accept(",")) {
      if (std::optional<KeySets> sets = TryReadGroupingAnalytics()) {
        factors.push_back(std::move(*sets));
      } else {
        plain_keys.push_back({ReadKey()});
        factors.push_back({plain_keys.back()});
      }
    }
    KeySets sets;
    if (plain_keys.size() < factors.size()) {
      sets = {{}};
      for (const KeySets& factor : factors) Multiply(sets, factor);
    } else if (tokens_.Accept({"WITH", "ROLLUP"})) {
      sets = Rollup(plain_keys);
    } else if (tokens_.Accept({"WITH", "CUBE"})) {
      sets = Cube(plain_keys);
    } else if (tokens_.Accept({"GROUPING", "SETS"})) {
      sets = ReadGroupingSets();
    }
    return {.keys = std::move(keys_), .sets = std::move(sets)};
  }

 private:
  size_t ReadKey() {
    keys_.push_back(ReadExpression(tokens_));
    return keys_.size() - 1;
  }

  // Reads one grouping set: `a`, `(a, b)` or `()`.
  KeySet ReadSet() {
    if (tokens_.Accept({"(", ")"})) return {};
    const bool is_list =
        tokens_.At("(") && tokens_.Peek(tokens_.AfterParentheses(0)).IsAny({",", ")"}) && !StartsQuery(tokens_, 1);
    if (!is_list) return {ReadKey()};
    return tokens_.ListInParentheses([this](TokenStream&) { return ReadKey(); });
  }

  KeySets ReadGroupingSets() {
    const Nesting nesting(tokens_);
    KeySets sets;
    tokens_.Expect("(");
    for (bool more = true; more; more = tokens_.Accept(",")) {
      const std::optional<KeySets> inner = TryReadGroupingAnalytics();
      Append(sets, inner ? *inner : KeySets{ReadSet()});
      CheckSetCount(sets.size());
    }
    tokens_.Expect(")");
    return sets;
  }

  std::optional<KeySets> TryReadGroupingAnalytics() {
    if (tokens_.Accept({"GROUPING", "SETS"})) return ReadGroupingSets();
    if (!tokens_.At({"ROLLUP", "("}) && !tokens_.At({"CUBE", "("})) return std::nullopt;
    const bool is_cube = tokens_.Take().Is("CUBE");
    const KeySets items = tokens_.ListInParentheses([this](TokenStream&) { return ReadSet(); });
    return is_cube ? Cube(items) : Rollup(items);
  }

  KeySets Rollup(const KeySets& items) const {
    CheckSetCount(items.size() + 1);
    KeySets sets{{}};
    for (const KeySet& item : items) {
      sets.push_back(sets.back());
      Append(sets.back(), item);
    }
    return {sets.rbegin(), sets.rend()};
  }

  KeySets Cube(const KeySets& items) const {
    KeySets sets{{}};
    for (const KeySet& item : items) Multiply(sets, {item, {}});
    return sets;
  }

  void Multiply(KeySets& sets, const KeySets& factor) const {
    CheckSetCount(sets.size() * factor.size());
    KeySets product;
    for (KeySet& left : sets) {
      product.insert(product.end(), factor.size() - 1, left);
      product.push_back(std::move(left));
    }
    for (size_t i = 0; i < product.size(); ++i) Append(product[i], factor[i % factor.size()]);
    sets = std::move(product);
  }

  void CheckSetCount(size_t count) const {
    if (count <= kMaxGroupingSets && keys_.size() <= kMaxGroupingSets) return;
    throw Error({.code = ErrorCode::kLimitExceeded,
                 .message = fmt::format("GROUP BY has more than {} grouping sets or keys in them", kMaxGroupingSets),
                 .position = tokens_.Since(start_)});
  }

  TokenStream& tokens_;
  size_t start_;
  std::vector<ast::ExpressionPtr> keys_;
};

}  // namespace

ast::GroupBy ReadGroupBy(TokenStream& tokens) {
  ast::GroupBy group_by = GroupByReader(tokens).Read();
  if (group_by.keys.size() != 1 || !group_by.sets.empty()) return group_by;
  const auto* column = std::get_if<ast::ColumnReference>(&group_by.keys[0]->node);
  const bool is_all = column != nullptr && column->parts.size() == 1 && EqualsIgnoreCase(column->parts[0], "all");
  return is_all ? ast::GroupBy{.all = true} : group_by;
}

}  // namespace mlv::sql
