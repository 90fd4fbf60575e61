#pragma once

#include <string>
#include <vector>

#include "lake/run.h"
#include "refresh/explain.h"
#include "refresh/verify.h"

// The shapes of `--format json`. Scripts depend on them: add keys, and never change one.
namespace mlv::cli {

std::string RunJson(const lake::RunResult& run);
std::string VerificationJson(const std::vector<refresh::Verification>& views);

}  // namespace mlv::cli
