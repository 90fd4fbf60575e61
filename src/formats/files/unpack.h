#pragma once

#include <vector>

#include "formats/files/data_file.h"
#include "formats/inspection.h"

namespace mlv::formats {

/// Returns the file itself, a decompressed copy of it, or copies of the data files in a ZIP archive.
std::vector<DataFile> Unpack(Inspection& inspection, const DataFile& file);

}  // namespace mlv::formats
