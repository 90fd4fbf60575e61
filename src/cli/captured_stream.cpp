#include "cli/captured_stream.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace mlv::cli {

CapturedStream::CapturedStream(std::FILE* stream)
    : stream_(stream),
      memory_(::memfd_create("captured", MFD_CLOEXEC)),
      original_(::fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0)) {
  ::dup2(memory_, fileno(stream_));
}

CapturedStream::~CapturedStream() {
  std::fflush(stream_);
  ::dup2(original_, fileno(stream_));
  ::close(original_);
  ::close(memory_);
}

std::string CapturedStream::Read() const {
  std::fflush(stream_);
  std::string bytes(static_cast<size_t>(std::max<off_t>(::lseek(memory_, 0, SEEK_END), 0)), '\0');
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(::pread(memory_, bytes.data(), bytes.size(), 0), 0)));
  return bytes;
}

}  // namespace mlv::cli
