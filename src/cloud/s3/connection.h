#pragma once

#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/S3ClientConfiguration.h>
#include <aws/s3/S3Errors.h>

#include <memory>
#include <mutex>
#include <string>

#include "storage/remote/object_client.h"

namespace mlv::cloud::s3 {

/// The SDK's client for one bucket, which follows the bucket to its region.
class Connection {
 public:
  /// Configures the client from the environment. Throws BadSetting.
  Connection();

  const std::string& endpoint() const { return endpoint_; }
  std::shared_ptr<const Aws::S3::S3Client> client() const;

  /// If `error` says that the bucket is in another region, switches client() to that region. Returns whether the
  /// request, which was sent with `used`, should be repeated.
  bool FollowRedirect(const Aws::S3::S3Error& error, const Aws::S3::S3Client& used);
  storage::Answer Explain(const Aws::S3::S3Error& error) const;

 private:
  void Connect();

  Aws::S3::S3ClientConfiguration configuration_;
  std::string endpoint_;
  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> credentials_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Aws::S3::S3Client> client_;
};

}  // namespace mlv::cloud::s3
