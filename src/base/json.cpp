#include "base/json.h"

#include <fmt/format.h>

#include "base/error_code.h"

namespace mlv {

void ThrowDamaged(std::string_view origin, std::string_view cause) {
  throw Error({.code = ErrorCode::kInvalidFile,
               .message = fmt::format("{} is damaged: {}", origin, cause),
               .without_values = fmt::format("{} is damaged", origin)});
}

SortedJson ParseJson(std::string_view text, std::string_view name) try {
  return SortedJson::parse(text);
} catch (const SortedJson::exception& fault) {
  const std::string_view cause = fault.what();
  throw Error(ErrorCode::kInvalidFile,
              fmt::format("{} is not valid JSON: {}", name, cause.substr(cause.find("] ") + 2)));
}

}  // namespace mlv
