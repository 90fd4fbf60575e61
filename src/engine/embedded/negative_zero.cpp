#include "engine/embedded/negative_zero.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "duck/quoting.h"
#include "kernels/registry.h"

namespace mlv::engine {

std::string WatchForNegativeZero(const std::string& value, const DataType& type, duck::Database& database) {
  if (!type.Contains(TypeId::kDouble) && !type.Contains(TypeId::kFloat)) return value;
  const std::string test =
      type.IsFloating()
          ? fmt::format("{0} = 0 AND signbit({0})", value)
          : fmt::format("{}({})",
                        kernels::RegisterKernel(database, "holds_negative_zero", {type}, TypeId::kBoolean, {}), value);
  const Error alarm(ErrorCode::kNegativeZero, "a dictionary would lose the sign of a zero");
  return fmt::format("CASE WHEN {} THEN error({}) ELSE {} END", test, duck::StringLiteral(alarm.Headline()), value);
}

}  // namespace mlv::engine
