#pragma once

#include <string>
#include <vector>

#include "storage/remote/object_client.h"

// Corrections for the ways in which OneLake's listings differ from those of Azure Storage.
namespace mlv::storage {

/// OneLake accepts a name in any letter case, but lists it as it is stored. This rewrites the keys of one folder's
/// listing to start with `prefix` as it was requested.
void RespellKeys(const std::string& prefix, std::vector<ObjectInfo>& objects);

/// OneLake also exposes each Delta table as an Iceberg table, through a virtual folder `metadata`. This removes that
/// folder from the listing of a table, so that nothing copies or deletes it.
void HideVirtualFolder(const std::string& prefix, std::vector<ObjectInfo>& objects);

}  // namespace mlv::storage
