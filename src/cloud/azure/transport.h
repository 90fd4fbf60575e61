#pragma once

#include <azure/core/http/transport.hpp>
#include <exception>
#include <memory>

namespace mlv::cloud::azure {

/// Thrown by the transport when the server's certificate is not trusted.
class UntrustedCertificate : public std::exception {};

/// Makes an HTTP transport on libcurl. The SDK's own sends `Expect: 100-continue` with each put, which costs a round
/// trip, and it hangs when the interim and the final reply arrive together. Throws BadSetting.
std::shared_ptr<Azure::Core::Http::HttpTransport> MakeTransport();

}  // namespace mlv::cloud::azure
