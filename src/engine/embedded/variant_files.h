#pragma once

#include <span>
#include <string>

#include "delta/actions.h"
#include "duck/fwd.h"
#include "storage/place.h"

namespace mlv::engine {

/// Where a file's footer marks a group as a VARIANT, DuckDB decodes it to a type of its own, in which JSON's null is
/// NULL. So this replaces the paths of such files by ones under which it does not see the mark.
///
/// Returns false if a file has shredded variants, whose parts are stored as columns of their own.
bool ShowVariantsAsStructs(const storage::Place& table, std::span<const delta::AddFile* const> files,
                           std::span<std::string> paths, duck::Database& database);

}  // namespace mlv::engine
