#pragma once

#include "cli/arguments.h"
#include "lake/fwd.h"

namespace mlv::cli {

/// Runs what is typed on the terminal until the user leaves. An error is printed and does not end it.
void RunShell(lake::Lake& lake, Format format);

}  // namespace mlv::cli
