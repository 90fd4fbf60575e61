#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lake/fwd.h"

namespace mlv::cli {

/// Returns the sorted completions of `word`, which may contain dots: schemas, tables, the columns of the tables that
/// `statement` mentions, keywords and functions. If the lake cannot be read, its names are left out.
std::vector<std::string> Complete(lake::Lake& lake, std::string_view current_schema, std::string_view statement,
                                  std::string_view word);

}  // namespace mlv::cli
