#pragma once

#include <string_view>

#include "base/data_type.h"

namespace mlv::formats {

/// Reads "a INT, b, c DECIMAL(10,2)" for InputRequest::declared. A column without a type gets that of NULL.
Schema ParseDeclaredColumns(std::string_view text);

}  // namespace mlv::formats
