#include "project/testing/row_diff.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <list>
#include <map>
#include <utility>
#include <vector>

namespace mlv::project::testing {
namespace {

// The relative tolerance: large enough for 0.1 + 0.2 to match 0.3, and too small to hide a cent of any real amount.
constexpr double kDoubleTolerance = 1e-14;

bool IsLess(const Value& left, const Value& right) { return Compare(left, right) < 0; }

DataType TypeOfItem(const DataType& type, size_t index) {
  if (type.Is(TypeId::kMap)) return DataType::Struct(type.fields());
  return type.Is(TypeId::kArray) ? type.element() : type.fields()[index].type;
}

Value WithSortedMaps(const Value& value, const DataType& type) {
  if (value.is_null() || !type.Contains(TypeId::kMap)) return value;
  Value::Items items;
  for (const Value& item : value.items()) items.push_back(WithSortedMaps(item, TypeOfItem(type, items.size())));
  if (type.Is(TypeId::kMap)) std::ranges::sort(items, IsLess);
  return Value(std::move(items));
}

void Sort(Rows& rows) {
  for (Row& row : rows.rows) {
    for (size_t index = 0; index < row.size(); ++index)
      row[index] = WithSortedMaps(row[index], rows.columns[index].type);
  }
  std::ranges::sort(rows.rows, ComesBefore);
}

bool ItemsMatch(const Value::Items& left, const Value::Items& right, const DataType& type) {
  if (left.size() != right.size()) return false;
  for (size_t index = 0; index < left.size(); ++index) {
    if (!ValuesMatch(left[index], right[index], TypeOfItem(type, index))) return false;
  }
  return true;
}

std::list<Row> Without(const Rows& rows, const Rows& others) {
  std::list<Row> rest;
  std::ranges::set_difference(rows.rows, others.rows, std::back_inserter(rest), ComesBefore);
  return rest;
}

/// Returns the value with NULL in place of each finite DOUBLE, and adds their magnitudes to `size`.
Value WithoutDoubles(const Value& value, const DataType& type, long double& size) {
  if (value.is_null() || !type.Contains(TypeId::kDouble)) return value;
  if (type.IsNested()) {
    Value::Items items;
    for (const Value& item : value.items()) items.push_back(WithoutDoubles(item, TypeOfItem(type, items.size()), size));
    return Value(std::move(items));
  }
  if (!std::isfinite(value.floating())) return value;
  size += std::fabs(value.floating());
  return {};
}

/// Removes pairs of rows that match within the tolerance. Rounding may change the sort order, so a merge would miss
/// pairs. But matching rows are equal apart from their doubles, whose magnitudes have nearly the same sum.
void CancelCloseRows(std::list<Row>& missing, std::list<Row>& unexpected, const DataType& row_type) {
  std::map<Value, std::multimap<long double, std::list<Row>::iterator>, decltype(&IsLess)> candidates(IsLess);
  for (auto row = unexpected.begin(); row != unexpected.end(); ++row) {
    long double size = 0;
    const Value rest = WithoutDoubles(Value(*row), row_type, size);
    candidates[rest].emplace(size, row);
  }
  missing.remove_if([&](const Row& row) {
    long double size = 0;
    auto& alike = candidates[WithoutDoubles(Value(row), row_type, size)];
    const long double margin = 2 * kDoubleTolerance * size;
    const auto end = alike.upper_bound(size + margin);
    const auto match = std::find_if(alike.lower_bound(size - margin), end,
                                    [&](const auto& other) { return ItemsMatch(row, *other.second, row_type); });
    if (match == end) return false;
    unexpected.erase(match->second);
    alike.erase(match);
    return true;
  });
}

refresh::UnmatchedRows Summarise(std::list<Row> rows) {
  const int64_t count = std::ssize(rows);
  rows.resize(std::min(rows.size(), kRowsShown));
  return {.count = count, .examples = {rows.begin(), rows.end()}};
}

}  // namespace

RowDiff CompareRows(Rows expected, Rows actual) {
  Sort(expected);
  Sort(actual);
  std::list<Row> missing = Without(expected, actual);
  std::list<Row> unexpected = Without(actual, expected);
  if (const DataType row_type = DataType::Struct(expected.columns); row_type.Contains(TypeId::kDouble))
    CancelCloseRows(missing, unexpected, row_type);
  return {.columns = std::move(expected.columns),
          .missing = Summarise(std::move(missing)),
          .unexpected = Summarise(std::move(unexpected))};
}

bool ValuesMatch(const Value& left, const Value& right, const DataType& type) {
  if (left == right) return true;
  if (left.is_null() || right.is_null()) return false;
  if (type.IsNested()) return ItemsMatch(left.items(), right.items(), type);
  return type.Is(TypeId::kDouble) && std::isfinite(left.floating()) &&
         std::fabs(left.floating() - right.floating()) <= kDoubleTolerance * std::fabs(left.floating());
}

bool ComesBefore(const Row& left, const Row& right) {
  return std::ranges::lexicographical_compare(left, right, IsLess);
}

}  // namespace mlv::project::testing
