#include "engine/embedded/sql/inlining_limit.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "duck/database.h"
#include "duck/vector.h"

namespace mlv::engine {

std::string InliningLimit::Define(const plan::Column& column, std::string value) {
  constexpr size_t kLongestInlined = 10'000;
  const size_t inherited = InheritedLength(value);
  if (inherited <= kLongestInlined) {
    lengths_[column.id] = value.size() + inherited;
    return value;
  }
  // No filter passes a column that calls a volatile function.
  database_.Register({.name = "mlv_stop_filters",
                      .result = TypeId::kBoolean,
                      .is_volatile = true,
                      .body = [](const duck::Batch& rows, duck::Vector& result) {
                        std::fill_n(result.data<bool>(), rows.size, true);
                      }});
  lengths_.erase(column.id);
  return fmt::format("(CASE WHEN mlv_stop_filters() THEN {} END)", value);
}

void InliningLimit::Inherit(const plan::Column& column, plan::ColumnId source) {
  const auto known = lengths_.find(source);
  const size_t length = known == lengths_.end() ? 0 : known->second;
  lengths_[column.id] = std::max(lengths_[column.id], length);
}

// Sums the inlined lengths of the columns that `value` names. It reads the SQL and not the plan, since a function's SQL
// may repeat its arguments. Text in a literal that looks like a column's name can only make the sum too large.
size_t InliningLimit::InheritedLength(const std::string& value) const {
  size_t length = 0;
  for (size_t at = value.find('c'); at != std::string::npos; at = value.find('c', at + 1)) {
    plan::ColumnId id = 0;
    if (std::from_chars(value.data() + at + 1, value.data() + value.size(), id).ec != std::errc()) continue;
    if (const auto known = lengths_.find(id); known != lengths_.end()) length += known->second;
  }
  return length;
}

}  // namespace mlv::engine
