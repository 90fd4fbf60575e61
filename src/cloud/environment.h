#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/certificates.h"

// The settings that both clouds read alike.
namespace mlv::cloud {

inline constexpr std::chrono::seconds kConnectLimit{10};
/// How long a transfer may go without moving a byte.
inline constexpr std::chrono::seconds kStallLimit{30};

/// Thrown for an invalid setting. The message is shown to the user, so it names the setting and never quotes its value.
class BadSetting : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns an environment variable, or "" if it is not set.
inline std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// Returns the CA bundle that `variable` names, or else the system's. "" leaves the choice to libcurl, which knows only
/// the toolchain's bundle.
inline std::string CertificateFile(const char* variable = "SSL_CERT_FILE") {
  if (std::string file = Variable(variable); !file.empty()) {
    if (access(file.c_str(), R_OK) != 0) throw BadSetting(std::string(variable) + " names a file that cannot be read");
    return file;
  }
  return SystemCertificates();
}

/// Validates an endpoint and strips any trailing '/'. Endpoints appear in messages, so any part of a URL that could
/// hold a secret is refused.
inline std::string CheckEndpoint(std::string url, std::string_view setting) {
  while (url.ends_with('/')) url.pop_back();
  const bool has_scheme = url.starts_with("http://") || url.starts_with("https://");
  if (!has_scheme || url.find_first_of("@?# \t\r\n") != std::string::npos) {
    throw BadSetting(std::string(setting) +
                     " must be an http:// or https:// URL without a user, a password or a query");
  }
  return url;
}

}  // namespace mlv::cloud
