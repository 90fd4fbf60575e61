#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "base/data_type.h"
#include "delta/snapshot.h"

// Short fingerprints for a refresh's record. Changing one makes every view rebuild once.
namespace mlv::lake {

std::string HashText(std::string_view text);
/// Covers names, types and field metadata, which holds a mapped column's physical identity.
std::string HashSchema(const Schema& schema);
/// Covers the live files and their deletion vectors, in any order.
std::string HashFiles(const delta::Snapshot& snapshot);
/// Covers all that decides the rows of a version: its columns, and the path, size, time and deletion vector of each
/// live file. It is the same whether the log gives them in commits or in a checkpoint, and wherever the table lies.
std::string HashVersion(const delta::Snapshot& snapshot);
/// XXH3-128 of a file's first `size` bytes, by default all. Tables know the files that they have loaded by it, so it
/// must never change. Throws kPathNotFound.
std::string HashContent(const storage::Place& file, int64_t size = std::numeric_limits<int64_t>::max());

/// Hashes a materialized view's definition as it is written.
std::string HashDefinition(const delta::Snapshot& view);

}  // namespace mlv::lake
