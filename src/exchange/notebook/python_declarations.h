#pragma once

#include <string>

#include "exchange/notebook/notebook.h"

namespace mlv::exchange {

/// Removes the `@fmlv` declarations from a notebook's Python cells, with the functions and values that they use.
/// Returns them as one script with the notebook's imports and settings, or an empty string if there are none.
std::string TakePythonDeclarations(Notebook& notebook);

}  // namespace mlv::exchange
