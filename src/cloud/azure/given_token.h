#pragma once

#include <azure/core/credentials/credentials.hpp>
#include <memory>
#include <stdexcept>

namespace mlv::cloud::azure {

/// Thrown when MLV_AZURE_TOKEN_COMMAND fails. The message is shown to the user, and never quotes the command's output.
class TokenCommandFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns a credential for MLV_AZURE_TOKEN, or else for what MLV_AZURE_TOKEN_COMMAND prints. Null if neither is set.
std::shared_ptr<Azure::Core::Credentials::TokenCredential> FindGivenToken();

}  // namespace mlv::cloud::azure
