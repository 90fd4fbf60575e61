#pragma once

#include <dlfcn.h>

#include <string>

#include "base/error_code.h"

/// Gives a pointer to a function of a shared library. The library is loaded on first use, to keep start-up fast.
#define MLV_LIBRARY_FUNCTION(library, function)                                   \
  ([] {                                                                           \
    static void* const kAddress = ::mlv::FindLibraryFunction(library, #function); \
    return reinterpret_cast<decltype(&(function))>(kAddress);                     \
  }())

namespace mlv {

inline void* FindLibraryFunction(const char* library, const char* function) {
  void* handle = dlopen(library, RTLD_LAZY);
  void* address = handle != nullptr ? dlsym(handle, function) : nullptr;
  if (address == nullptr) {
    throw Error(ErrorCode::kUnsupported, std::string("this needs the library ") + library + ", which cannot be loaded");
  }
  return address;
}

}  // namespace mlv
