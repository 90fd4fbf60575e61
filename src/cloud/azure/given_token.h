#pragma once

#include <azure/core/credentials/credentials.hpp>
#include <memory>
#include <stdexcept>

namespace mlv::cloud::azure {

/// Its text is shown to the user, and holds nothing that the command printed.
class TokenCommandFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The token of MLV_AZURE_TOKEN, or else those that MLV_AZURE_TOKEN_COMMAND prints. Null if neither is set.
std::shared_ptr<Azure::Core::Credentials::TokenCredential> FindGivenToken();

}  // namespace mlv::cloud::azure
