#include "refresh/mode.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/definition.h"

namespace mlv::refresh {

Mode ModeOf(const delta::Properties& view) {
  const auto property = view.find(lake::kRefreshProperty);
  const std::string value = property == view.end() ? "auto" : ToLower(property->second);
  if (value == "auto") return Mode::kAutomatic;
  if (value == "incremental") return Mode::kIncrementalOnly;
  if (value == "full") return Mode::kFull;
  throw Error(
      {.code = ErrorCode::kInvalidProperty,
       .message = fmt::format("the property {} cannot be {}", lake::kRefreshProperty, QuoteString(property->second)),
       .hint = "It is 'auto', 'incremental' or 'full'."});
}

}  // namespace mlv::refresh
