#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/files/data_file.h"

namespace mlv::formats {

class Inspection;

bool IsKnownEncoding(const std::string& name);

/// The file if it is valid UTF-8, or else a copy that is, with the same lines.
DataFile DecodeToUtf8(Inspection& inspection, DataFile file);

/// Where UTF-8 text starts, after any byte order marks.
size_t StartOfText(std::string_view bytes);

}  // namespace mlv::formats
