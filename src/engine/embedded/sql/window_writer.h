#pragma once

#include <string>

#include "engine/embedded/sql/expression_writer.h"

namespace mlv::engine {

/// Writes the " OVER (...)" clause of a WindowCall.
std::string WriteOver(const plan::Expression& window, ExpressionWriter& writer);

}  // namespace mlv::engine
