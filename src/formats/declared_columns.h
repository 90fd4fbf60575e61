#pragma once

#include <string_view>

#include "base/data_type.h"

namespace mlv::formats {

/// Parses a list such as "a INT, b, c DECIMAL(10,2)" for InputRequest::declared. A column without a type gets the type
/// of NULL.
Schema ParseDeclaredColumns(std::string_view text);

}  // namespace mlv::formats
