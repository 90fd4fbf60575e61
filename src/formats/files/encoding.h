#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/files/data_file.h"

namespace mlv::formats {

class Inspection;

bool IsKnownEncoding(const std::string& name);

/// Detects an encoding by a byte order mark, or by the zero bytes that ASCII letters have in UTF-16. Otherwise "".
std::string UnicodeEncodingOf(std::string_view bytes);

/// Returns the file itself if it is valid UTF-8, or else a copy in UTF-8 that has the same lines.
DataFile DecodeToUtf8(Inspection& inspection, DataFile file);

/// Returns the offset at which UTF-8 text starts, after any byte order marks.
size_t StartOfText(std::string_view bytes);

}  // namespace mlv::formats
