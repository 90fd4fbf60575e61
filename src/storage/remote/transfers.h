#pragma once

#include <optional>
#include <string>

#include "storage/remote/requests.h"

// Copies whole files between the local disk and a bucket. Large files are transferred in parts.
namespace mlv::storage {

void UploadFile(Requests& requests, const std::string& local_path, const std::string& key);

/// Returns the object's ETag, or nothing if it does not exist. Throws kStorage if it changes during the download.
std::optional<std::string> DownloadFile(Requests& requests, const std::string& key, const std::string& local_path);

/// Copies on the server's side if possible, and else through the local disk. Returns false if `from` does not exist.
bool CopyObject(Requests& requests, const std::string& from, const std::string& to);

}  // namespace mlv::storage
