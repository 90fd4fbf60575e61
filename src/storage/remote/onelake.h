#pragma once

#include <string>
#include <vector>

#include "storage/remote/object_client.h"

// Where the listings of OneLake differ from those of Azure Storage.
namespace mlv::storage {

/// OneLake takes a name in any case, and lists it as it is stored. This gives the objects of one folder under its
/// `prefix` as that was asked for.
void RespellKeys(const std::string& prefix, std::vector<ObjectInfo>& objects);

/// OneLake shows each Delta table as an Iceberg table too, by a folder `metadata` that it makes up. This takes that
/// folder out of the listing of a table's, so that nothing copies or deletes it.
void HideVirtualFolder(const std::string& prefix, std::vector<ObjectInfo>& objects);

}  // namespace mlv::storage
