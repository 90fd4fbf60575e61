#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "storage/remote/object_client.h"

namespace mlv::storage {

enum class Cloud : uint8_t { kS3, kAzure };

struct Url {
  Cloud cloud = Cloud::kS3;
  Bucket bucket;
  /// The URL of the bucket, such as "s3://sales" or "abfss://sales@account.dfs.core.windows.net".
  std::string root;
  /// The path within the bucket, with no '/' at either end. Empty for the bucket itself.
  std::string key;
};

/// Whether `location` starts with a scheme and "://".
bool IsUrl(std::string_view location);

/// Parses s3://, s3a://, az://, abfs://, abfss://, and https:// with a host of Azure Storage or OneLake. Throws kUsage,
/// without showing the URL, if it has a password or a query, which may be a secret.
Url ParseUrl(std::string_view text);

/// Decodes percent-encoding. A percent sign that starts no valid escape is kept.
std::string DecodePercents(std::string_view text);
/// Percent-encodes every byte except ASCII letters, digits and the characters of `also_kept`.
std::string EncodePercents(std::string_view text, std::string_view also_kept);

}  // namespace mlv::storage
