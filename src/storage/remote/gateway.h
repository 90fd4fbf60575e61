#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "storage/place.h"

// DuckDB's C API cannot add a file system, so DuckDB reads remote files by HTTP from the gateway: a server in this
// process that forwards each range request to the file's store. That leaves one way to sign in, renew tokens and retry,
// and DuckDB holds no secret.
namespace mlv::storage {

/// Bytes that replace those of a file when it is served, keyed by their offsets.
using ChangedBytes = std::map<int64_t, char>;

/// Returns the URL at which DuckDB can read an immutable remote file. The URL holds a random secret, without which
/// nothing is served. From now on, the file is served with `changes` applied.
std::string GatewayUrl(const Place& file, int64_t size, ChangedBytes changes = {});

/// Prefetches the end of a file into the gateway's cache. A failure is ignored here, and DuckDB meets it later.
void FetchFooter(const Place& file, int64_t size);

/// Rewrites an error message of DuckDB: a failed read gets the store's own message, and gateway URLs become real paths.
std::string ExplainGatewayReport(std::string_view report);

}  // namespace mlv::storage
