#include "engine/interpreter/joins.h"

#include <algorithm>

#include "engine/interpreter/groups.h"
#include "plan/transform.h"

namespace mlv::engine::interpreter {
namespace {

/// The keys of one input.
struct JoinSide {
  size_t count = 0;
  std::vector<Cells> keys;
  /// The keys that are compared with `=` and not `<=>`, in which NULL matches nothing.
  std::vector<Cells> strict_keys;
};

struct JoinKeys {
  JoinSide left;
  JoinSide right;
  plan::Expressions other_terms;
};

/// The rows that match, as two lists of one length.
struct Pairs {
  Positions left;
  Positions right;
};

bool ReadsOnly(const plan::ExpressionPtr& value, const Rows& rows) {
  return std::ranges::all_of(plan::ColumnsIn(value), [&](plan::ColumnId id) { return rows.columns.contains(id); });
}

JoinKeys FindJoinKeys(const Rows& left, const Rows& right, const plan::ExpressionPtr& condition, Scalars& scalars) {
  JoinKeys keys{.left = {.count = left.count}, .right = {.count = right.count}};
  for (const plan::ExpressionPtr& term : plan::SplitConjunction(condition)) {
    const bool is_strict = plan::IsCallOf(*term, "=");
    plan::Expressions sides = is_strict || plan::IsCallOf(*term, "<=>") ? term->children : plan::Expressions();
    const auto are_in_order = [&] { return !sides.empty() && ReadsOnly(sides[0], left) && ReadsOnly(sides[1], right); };
    if (!are_in_order()) std::ranges::reverse(sides);
    if (!are_in_order()) {
      if (!plan::AreEquivalent(term, plan::MakeBoolean(true))) keys.other_terms.push_back(term);
      continue;
    }
    const auto add = [&](JoinSide& side, Cells key) {
      side.keys.push_back(key);
      if (is_strict) side.strict_keys.push_back(key);
    };
    add(keys.left, scalars.Compute(sides[0], left));
    add(keys.right, scalars.Compute(sides[1], right));
  }
  return keys;
}

/// For each row of `probe`, the group of `built` that it matches.
Positions FindMatchingGroups(const Groups& built, const JoinSide& probe) {
  Positions groups = built.Find(probe.keys, probe.count);
  for (const Cells key : probe.strict_keys) {
    for (size_t row = 0; key->may_have_nulls() && row < probe.count; ++row) {
      if (key->IsNull(row)) groups[row] = duck::kNoRow;
    }
  }
  return groups;
}

/// Builds a hash table on `build` and returns the matching pairs, with the rows of `probe` on the left.
Pairs PairByKeys(const JoinSide& probe, const JoinSide& build, size_t most_pairs) {
  const Groups groups(build.keys, build.count);
  Positions last_of_group(groups.size(), duck::kNoRow);
  Positions previous(build.count);
  for (uint32_t row = 0; row < build.count; ++row)
    previous[row] = std::exchange(last_of_group[groups.of_rows()[row]], row);
  const Positions matches = FindMatchingGroups(groups, probe);
  Pairs pairs;
  for (uint32_t row = 0; row < probe.count; ++row) {
    if (matches[row] == duck::kNoRow) continue;
    for (uint32_t other = last_of_group[matches[row]]; other != duck::kNoRow; other = previous[other]) {
      pairs.left.push_back(row);
      pairs.right.push_back(other);
    }
    Require(pairs.left.size() <= most_pairs);
  }
  return pairs;
}

Rows SideBySide(const Rows& left, const Rows& right, const Pairs& pairs, Arena& arena) {
  Rows rows = arena.Gather(left, pairs.left);
  rows.columns.merge(arena.Gather(right, pairs.right).columns);
  return rows;
}

Pairs FindPairs(const Rows& left, const Rows& right, const JoinKeys& keys, Scalars& scalars) {
  const bool builds_left = left.count < right.count;
  const size_t most = scalars.arena().most_rows();
  Pairs pairs = builds_left ? PairByKeys(keys.right, keys.left, most) : PairByKeys(keys.left, keys.right, most);
  if (builds_left) std::swap(pairs.left, pairs.right);
  if (keys.other_terms.empty()) return pairs;

  const plan::ExpressionPtr rest = plan::MakeConjunction(keys.other_terms);
  const auto needed = [read = plan::ColumnsIn(rest)](Rows rows) {
    std::erase_if(rows.columns, [&](const auto& column) { return !read.contains(column.first); });
    return rows;
  };
  Pairs passing;
  for (const uint32_t pair : scalars.Select(rest, SideBySide(needed(left), needed(right), pairs, scalars.arena()))) {
    passing.left.push_back(pairs.left[pair]);
    passing.right.push_back(pairs.right[pair]);
  }
  return passing;
}

std::vector<bool> MarkRows(const Positions& rows, size_t count) {
  std::vector<bool> is_marked(count);
  for (const uint32_t row : rows) {
    if (row != duck::kNoRow) is_marked[row] = true;
  }
  return is_marked;
}

/// Appends to `own` each of its input's `count` rows that has no match, paired in `other` with a row of NULLs.
void PadUnmatched(Positions& own, size_t count, Positions& other) {
  const std::vector<bool> is_matched = MarkRows(own, count);
  for (uint32_t row = 0; row < count; ++row) {
    if (is_matched[row]) continue;
    own.push_back(row);
    other.push_back(duck::kNoRow);
  }
}

std::vector<bool> MarkMatchedRows(const Rows& left, const Rows& right, const JoinKeys& keys, Scalars& scalars) {
  if (!keys.other_terms.empty()) return MarkRows(FindPairs(left, right, keys, scalars).left, left.count);
  std::vector<bool> is_matched;
  for (const uint32_t group : FindMatchingGroups(Groups(keys.right.keys, right.count), keys.left))
    is_matched.push_back(group != duck::kNoRow);
  return is_matched;
}

}  // namespace

Rows JoinRows(plan::JoinKind kind, const Rows& left, const Rows& right, const plan::ExpressionPtr& condition,
              Scalars& scalars) {
  using Kind = plan::JoinKind;
  const JoinKeys keys = FindJoinKeys(left, right, condition, scalars);
  if (kind == Kind::kSemi || kind == Kind::kAnti) {
    const std::vector<bool> is_matched = MarkMatchedRows(left, right, keys, scalars);
    Positions kept = FirstPositions(left.count);
    std::erase_if(kept, [&](size_t row) { return is_matched[row] != (kind == Kind::kSemi); });
    return kept.size() == left.count ? left : scalars.arena().Gather(left, kept);
  }
  Pairs pairs = FindPairs(left, right, keys, scalars);
  if (kind == Kind::kLeft || kind == Kind::kFull) PadUnmatched(pairs.left, left.count, pairs.right);
  if (kind == Kind::kRight || kind == Kind::kFull) PadUnmatched(pairs.right, right.count, pairs.left);
  return SideBySide(left, right, pairs, scalars.arena());
}

}  // namespace mlv::engine::interpreter
