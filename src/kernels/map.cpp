#include <fmt/format.h>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "kernels/map_builder.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

/// Takes keys and values in turn.
Value MapOfArguments(const Arguments& arguments) {
  Value::Items entries;
  for (size_t index = 0; index < arguments.size(); index += 2) {
    entries.emplace_back(Value::Items{arguments.Get(index), arguments.Get(index + 1)});
  }
  return BuildMap(std::move(entries), arguments.call().result.key());
}

Value MapOfEntries(const Arguments& arguments) {
  const Value entries = arguments.Get(0);
  if (std::ranges::any_of(entries.items(), &Value::is_null)) return {};
  return BuildMap(entries.items(), arguments.call().result.key());
}

Value MapOfArrays(const Arguments& arguments) {
  const Value keys = arguments.Get(0);
  const Value values = arguments.Get(1);
  if (keys.items().size() != values.items().size()) {
    throw Error(ErrorCode::kInvalidParameter,
                fmt::format("a map cannot be made of {} and {}", Counted(std::ssize(keys.items()), "key"),
                            Counted(std::ssize(values.items()), "value")));
  }
  Value::Items entries;
  for (const Value& key : keys.items()) entries.emplace_back(Value::Items{key, values.items()[entries.size()]});
  return BuildMap(std::move(entries), arguments.call().result.key());
}

Value ConcatenateMaps(const Arguments& arguments) {
  Value::Items entries;
  for (size_t index = 0; index < arguments.size(); ++index) Append(entries, arguments.Get(index).items());
  return BuildMap(std::move(entries), arguments.call().result.key());
}

/// Takes a map and its new keys.
Value ReplaceKeys(const Arguments& arguments) {
  const Value map = arguments.Get(0);
  const Value keys = arguments.Get(1);
  Value::Items entries;
  for (const Value& entry : map.items())
    entries.emplace_back(Value::Items{keys.items()[entries.size()], entry.items()[1]});
  return BuildMap(std::move(entries), arguments.call().result.key());
}

/// Each key of two maps, with its value in the first and in the second.
Value ZipMaps(const Arguments& arguments) {
  std::vector<Value::Items> rows;
  for (size_t side = 0; side < 2; ++side) {
    const Value map = arguments.Get(side);
    for (const Value& entry : map.items()) {
      auto row =
          std::ranges::find_if(rows, [&](const Value::Items& candidate) { return candidate[0] == entry.items()[0]; });
      if (row == rows.end()) row = rows.insert(row, {entry.items()[0], Value(), Value()});
      (*row)[side + 1] = entry.items()[1];
    }
  }
  return Value(Value::Items(rows.begin(), rows.end()));
}

constexpr Kernel kMapKernels[] = {
    {"map", Lenient<MapOfArguments>},         {"map_from_entries", Strict<MapOfEntries>},
    {"map_from_arrays", Strict<MapOfArrays>}, {"map_concat", Strict<ConcatenateMaps>},
    {"replace_keys", Strict<ReplaceKeys>},    {"zip_maps", Strict<ZipMaps>},
};

}  // namespace

KernelTable MapKernels() { return kMapKernels; }

}  // namespace mlv::kernels
