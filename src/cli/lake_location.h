#pragma once

#include <memory>

#include "cli/arguments.h"
#include "lake/fwd.h"

namespace mlv::cli {

/// Opens the lake that the options, the environment and the nearest mlv.toml choose.
std::shared_ptr<lake::Lake> OpenLake(const Invocation& invocation);
/// Like OpenLake, but throws if there is no such lake yet.
std::shared_ptr<lake::Lake> OpenExistingLake(const Invocation& invocation);
std::unique_ptr<lake::Lake> OpenLake(const project::Target& target, const Invocation& invocation);

}  // namespace mlv::cli
