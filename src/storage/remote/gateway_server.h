#pragma once

#include <cstdint>
#include <optional>
#include <string>

// The interface to the gateway's HTTP server, which is a loadable module like the cloud clients.
namespace mlv::storage {

/// The files that the server serves. `target` is the raw request path. The methods run on many threads and must not
/// throw.
class ServedFiles {
 public:
  virtual ~ServedFiles() = default;

  /// Returns the file's size, or nothing if the path is not served.
  virtual std::optional<int64_t> SizeOf(const std::string& target) = 0;
  /// Returns a range of the file's bytes, or nothing if they cannot be read.
  virtual std::optional<std::string> Read(const std::string& target, int64_t offset, int64_t size) = 0;
};

}  // namespace mlv::storage

/// The entry point of libmlv_gateway.so. Serves on the loopback address until the process ends. Returns the port, or
/// -1.
extern "C" int MlvStartGateway(mlv::storage::ServedFiles& files);
