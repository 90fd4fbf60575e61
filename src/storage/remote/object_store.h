#pragma once

#include <memory>
#include <string>

#include "storage/place.h"
#include "storage/remote/requests.h"

namespace mlv::storage {

/// Makes a store over a bucket. Its paths start with `root`, the bucket's URL.
std::shared_ptr<Store> MakeObjectStore(std::shared_ptr<ObjectClient> client, std::string root,
                                       RemoteOptions options = {});

/// Returns the place that a URL names, without sending a request. The first URL of a bucket loads its cloud's SDK.
Place OpenUrl(std::string_view text);

}  // namespace mlv::storage
