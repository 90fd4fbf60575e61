#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "base/data_type.h"
#include "delta/snapshot.h"

// Short fingerprints for a refresh's record. Changing how one is computed makes every view rebuild once.
namespace mlv::lake {

std::string HashText(std::string_view text);
/// Hashes names, types and field metadata, which holds a mapped column's physical identity.
std::string HashSchema(const Schema& schema);
/// Hashes the paths and deletion vectors of the live files, regardless of their order.
std::string HashFiles(const delta::Snapshot& snapshot);
/// Hashes all that decides the rows of a version: its columns, and the path, size, time and deletion vector of each
/// live file. The result is the same whether the log gives them in commits or in a checkpoint, and wherever the table
/// lies.
std::string HashVersion(const delta::Snapshot& snapshot);

/// Hashes a materialized view's definition as it is written.
std::string HashDefinition(const delta::Snapshot& view);

}  // namespace mlv::lake
