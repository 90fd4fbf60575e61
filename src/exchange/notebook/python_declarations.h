#pragma once

#include <string>

#include "exchange/notebook/notebook.h"

namespace mlv::exchange {

/// Takes the `@fmlv` declarations out of a notebook's Python cells, with the functions and values that they use, and
/// gives them as one script, with the notebook's imports and settings. Empty if there are none.
std::string TakePythonDeclarations(Notebook& notebook);

}  // namespace mlv::exchange
