#pragma once

#include <cstdio>
#include <string>
#include <string_view>

// Reading text files that people have edited, whatever their line ends and byte order marks.
namespace mlv {

/// Returns a file's text as UTF-8 with LF line ends, so that a checkout on Windows means the same. The file may be
/// UTF-8, or UTF-16 with a byte order mark. Throws kPathNotFound, kStorage or kInvalidFile, which call the file `name`.
std::string ReadTextFile(const std::string& path, std::string_view name);
std::string ReadText(std::FILE* stream, std::string_view name);

/// Replaces each CR and CR LF with LF.
std::string WithLineFeeds(std::string_view text);

/// Throws kInvalidFile, with the number of the first bad line, unless `text` is valid UTF-8.
void RequireUtf8(std::string_view text, std::string_view name);

}  // namespace mlv
