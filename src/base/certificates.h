#pragma once

#include <unistd.h>

#include <string>

namespace mlv {

/// Returns the path of the system's CA bundle, or "" if there is none. The bundled libcurl would look only at the path
/// of its build machine. The function is inline because the cloud modules do not link against the program.
inline std::string SystemCertificates() {
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(file, R_OK) == 0) return file;
  }
  return "";
}

}  // namespace mlv
