#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "delta/actions.h"
#include "duck/vector.h"
#include "engine/write_target.h"

// DuckDB takes several times as long to plan a statement as to write or read a few rows with it. So the interpreter's
// rows are written as plain Parquet without it, and it reads those files back by itself.
namespace mlv::engine {

/// Whether the target allows a single plain file: it has flat columns, and no partitions or required layout.
bool TakesSmallFiles(const WriteTarget& target);

/// Writes these rows of the batch, which starts with the target's columns, as WriteDataFiles would. It writes and
/// returns nothing if they are too large for one small file.
std::optional<delta::AddFile> WriteSmallFile(const duck::Batch& batch, std::span<const uint32_t> rows,
                                             const WriteTarget& target);

/// Whether WriteSmallFile made the file, with the columns that the table has now.
bool IsSmallFile(const delta::AddFile& file, const Schema& stored);

/// Whether the bytes are exactly those that WriteSmallFile wrote.
bool IsIntactSmallFile(const delta::AddFile& file, std::string_view bytes);

}  // namespace mlv::engine
