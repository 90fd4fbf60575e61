#pragma once

#include <string_view>

#include "formats/files/data_file.h"
#include "formats/files/scratch_folder.h"

namespace mlv::formats {

/// Whether the bytes start as gzip, zstd, bzip2 or xz does.
bool IsCompressed(std::string_view bytes);

/// Passes the content of every compressed stream in the file to `sink`. Returns false if it is damaged or cut short.
bool Decompress(const FileBytes& file, const ByteSink& sink);

}  // namespace mlv::formats
