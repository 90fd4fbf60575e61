#pragma once

#include <cstdio>
#include <string>

namespace mlv::cli {

/// While it lives, what is written to standard output or standard error is kept in memory.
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
