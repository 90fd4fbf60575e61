#include "storage/remote/modules.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "base/error_code.h"

namespace mlv::storage {

std::string ModuleFolder() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

void* FindInModule(const std::string& module, const char* function) {
  const std::string file = fmt::format("{}/libmlv_{}.so", ModuleFolder(), module);
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (void* address = handle != nullptr ? dlsym(handle, function) : nullptr) return address;
  const char* cause = dlerror();
  throw Error({.code = ErrorCode::kUnsupported,
               .message = fmt::format("a cloud's URL needs a module that cannot be loaded: {}",
                                      cause != nullptr ? cause : file),
               .hint = "In a checkout, `./dev build` builds it."});
}

}  // namespace mlv::storage
