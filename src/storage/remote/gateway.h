#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "storage/place.h"

// DuckDB's C API cannot add a file system, so DuckDB reads remote files by HTTP from a server within this process,
// which asks their store for the same ranges. So there is one way to sign in, renew tokens and retry, and DuckDB holds
// no secret.
namespace mlv::storage {

/// By their offsets in a file.
using ChangedBytes = std::map<int64_t, char>;

/// Where DuckDB can read a remote file that never changes. It holds a random word without which nothing is served.
/// From then on, DuckDB is shown the file with the `changes`.
std::string GatewayUrl(const Place& file, int64_t size, ChangedBytes changes = {});

/// Fetches the end of such a file now, so that DuckDB need not wait for it. A failure is left for DuckDB to meet.
void FetchFooter(const Place& file, int64_t size);

/// DuckDB's report of an error, with the store's own words for a read that failed, and real paths for gateway URLs.
std::string ExplainGatewayReport(std::string_view report);

}  // namespace mlv::storage
