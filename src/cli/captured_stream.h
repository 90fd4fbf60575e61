#pragma once

#include <cstdio>
#include <string>

namespace mlv::cli {

/// Redirects standard output or standard error into memory for as long as it lives.
class CapturedStream {
 public:
  explicit CapturedStream(std::FILE* stream);
  ~CapturedStream();
  CapturedStream(const CapturedStream&) = delete;
  CapturedStream& operator=(const CapturedStream&) = delete;

  std::string Read() const;

 private:
  std::FILE* stream_;
  int memory_;
  int original_;
};

}  // namespace mlv::cli
