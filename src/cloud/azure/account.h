#pragma once

#include <string>

namespace mlv::cloud::azure {

/// A storage account's Blob API endpoint and credentials. With neither a key nor a signature, Entra tokens are used.
struct Account {
  std::string name;
  /// The URL of the Blob API, without a trailing '/'.
  std::string endpoint;
  std::string key;
  /// A shared access signature, without its '?'.
  std::string signature;
};

/// Returns the account for a URL's host, or the one that the environment names if `host` is empty. Throws BadSetting.
Account FindAccount(const std::string& host);

}  // namespace mlv::cloud::azure
