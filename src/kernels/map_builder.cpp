#include "kernels/map_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/value_text.h"

namespace mlv::kernels {

Value BuildMap(Value::Items entries, const DataType& key_type) {
  std::vector<const Value*> keys;
  for (const Value& entry : entries) {
    keys.push_back(entry.items().data());
    if (keys.back()->is_null()) throw Error(ErrorCode::kNullMapKey, "the key of a map cannot be NULL");
  }
  std::ranges::sort(keys, [](const Value* left, const Value* right) { return Compare(*left, *right) < 0; });
  const auto twin =
      std::ranges::adjacent_find(keys, [](const Value* left, const Value* right) { return *left == *right; });
  if (twin != keys.end()) {
    throw Error(ErrorCode::kDuplicateMapKey, fmt::format("a map has the key {} twice", FormatValue(**twin, key_type)));
  }
  return Value(std::move(entries));
}

}  // namespace mlv::kernels
