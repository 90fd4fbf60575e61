#pragma once

#include <string>

namespace mlv::storage {

/// Returns the folder of the running executable, which is where its modules are.
std::string ModuleFolder();

/// Returns the address of a function in a module such as "s3", which is loaded on first use. Throws kUnsupported.
void* FindInModule(const std::string& module, const char* function);

}  // namespace mlv::storage
