#pragma once

#include <string>

#include "lake/fwd.h"
#include "statements/output.h"

namespace mlv::cli {

struct NotebookRun {
  /// The notebook's name in messages.
  std::string name;
  std::string text;
  bool may_skip_code = false;
};

/// Runs a notebook's cells in one session, in which the default lakehouse means `lake`. Python cells run if that is
/// allowed and needed. Throws the first error, located in the notebook. At the end it also throws if code was skipped
/// without leave.
void RunNotebook(const NotebookRun& run, lake::Lake& lake, statements::Output& output);

}  // namespace mlv::cli
