#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "delta/actions.h"

// Chooses the files to rewrite, so that a table has few files and few deleted rows in them.
namespace mlv::delta {

/// Returns the files for OPTIMIZE: the small files of each partition that has several, and all with deletion vectors.
std::vector<AddFile> FilesToOptimize(const Metadata& metadata, std::span<const AddFile> files);

/// Returns the files for automatic compaction after a commit, which are usually none. It waits until a partition has
/// many small files, and merges only files of like size, so a row is copied a few times in its life and not at every
/// commit.
std::vector<AddFile> FilesToAutoCompact(const Metadata& metadata, std::span<const AddFile> files);

}  // namespace mlv::delta
