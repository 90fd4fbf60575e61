#pragma once

#include <atomic>
#include <azure/storage/blobs/blob_container_client.hpp>
#include <functional>
#include <string>

#include "cloud/azure/account.h"
#include "storage/remote/object_client.h"

namespace mlv::cloud::azure {

/// Holds the SDK's client for one container, and translates the SDK's exceptions to answers.
class Connection {
 public:
  Connection(const Account& account, const std::string& container);

  const std::string& endpoint() const { return endpoint_; }
  const Azure::Storage::Blobs::BlobContainerClient& container() const { return container_; }

  /// Calls `requests`, and turns any exception that it throws into an answer.
  storage::Answer Send(const std::function<storage::Answer()>& requests);

  /// Implements ObjectClient::FindShortcut.
  storage::Answer FindShortcut(const std::string& key, bool& is_shortcut);

 private:
  std::string endpoint_;
  Azure::Storage::Blobs::BlobContainerClient container_;
  /// A second client for the same container, on the DFS endpoint. Only FindShortcut uses it.
  Azure::Storage::Blobs::BlobContainerClient shortcuts_;
  std::atomic<bool> has_signed_in_ = false;
};

}  // namespace mlv::cloud::azure
