#include <fmt/format.h>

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

/// Takes an array's size and an index from 0.
int64_t CheckedIndex(const Arguments& arguments) {
  const int64_t index = arguments.Integer(1);
  if (index >= 0 && index < arguments.Integer(0)) return index;
  throw Error(
      {.code = ErrorCode::kInvalidArrayIndex,
       .message = fmt::format("an array of {} has no index {}", Counted(arguments.Integer(0), "element"), index),
       .hint = "get(array, index) gives NULL instead."});
}

constexpr Kernel kConstructorKernels[] = {
    {"check_index", Strict<CheckedIndex>},
    {"map", Lenient<MapOfArguments>},
};

}  // namespace

KernelTable ConstructorKernels() { return kConstructorKernels; }

}  // namespace mlv::kernels
