#pragma once

#include <string>

#include "lake/lake.h"
#include "statements/output.h"

namespace mlv::cli {

struct NotebookRun {
  /// What messages call it.
  std::string name;
  std::string text;
  bool may_skip_code = false;
};

/// Runs the cells in one session, in which the default lakehouse means `lake`. Python runs its cells if that is allowed
/// and needed. Throws the first error, located in the notebook; or at the end, one for the code that was passed over.
void RunNotebook(const NotebookRun& run, lake::Lake& lake, statements::Output& output);

}  // namespace mlv::cli
