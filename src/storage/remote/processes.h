#pragma once

#include <string>
#include <string_view>

// How a file in a bucket names the process that wrote it, so that others can tell when that process has ended.
namespace mlv::storage {

/// The name of this process. It is made of letters, digits and hyphens.
std::string ThisProcess();

/// Whether the named process is known to have ended. That can only be known on its own machine.
bool HasEnded(std::string_view process);

}  // namespace mlv::storage
