#pragma once

#include <atomic>
#include <azure/storage/blobs/blob_container_client.hpp>
#include <functional>
#include <string>

#include "cloud/azure/account.h"
#include "storage/remote/object_client.h"

namespace mlv::cloud::azure {

/// The SDK's client for one container, and the meaning of what it throws.
class Connection {
 public:
  Connection(const Account& account, const std::string& container);

  const std::string& endpoint() const { return endpoint_; }
  const Azure::Storage::Blobs::BlobContainerClient& container() const { return container_; }

  /// Runs requests of the SDK, and lets no exception out.
  storage::Answer Send(const std::function<storage::Answer()>& requests);

  /// As ObjectClient::FindShortcut.
  storage::Answer FindShortcut(const std::string& key, bool& is_shortcut);

 private:
  std::string endpoint_;
  Azure::Storage::Blobs::BlobContainerClient container_;
  /// The same container, for nothing but FindShortcut.
  Azure::Storage::Blobs::BlobContainerClient shortcuts_;
  std::atomic<bool> has_signed_in_ = false;
};

}  // namespace mlv::cloud::azure
