#pragma once

#include <string>
#include <string_view>

// Names for processes. Leases and notices in a bucket carry them, so that others can tell when the writer has ended.
namespace mlv::storage {

/// The name of this process. It is made of letters, digits and hyphens.
std::string ThisProcess();

/// Whether the named process is known to have ended. Always false for a process of another machine.
bool HasEnded(std::string_view process);

}  // namespace mlv::storage
