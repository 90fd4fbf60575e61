#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/file_source.h"

// Finding the files that paths and globs name, and judging a file by its name.
namespace mlv::formats {

/// Lists the files that `paths` name, each once. A folder or glob stands for the data files below it, in order of name.
/// Files that are left out are reported in `notes`.
std::vector<std::string> ListInputFiles(const std::vector<std::string>& paths, std::optional<engine::FileFormat> format,
                                        std::vector<std::string>& notes);

/// `*`, `?` and `[a-z]` or `[!a-z]` match within a name, `**` any number of folders, and `{a,b}` either text.
bool MatchesGlob(std::string_view pattern, std::string_view relative_path);
bool IsGlob(std::string_view path);

/// Whether a file of this name may have the format. Hidden and unfinished files do not, nor those whose extension
/// clearly belongs to another format.
bool MayHoldFormat(std::string_view file_name, engine::FileFormat format);
/// Whether a file that nobody named is data: it may hold `format` or, without one, has the extension of any format.
bool IsDataFile(std::string_view file_name, std::optional<engine::FileFormat> format);
/// Whether the name starts with `.`, `_` or `~$`.
bool IsHiddenName(std::string_view file_name);
/// Returns a file's name in lower case, without its folders and the extensions of compression.
std::string PlainName(std::string_view path);
/// Whether the name ends in an extension of compression.
bool IsNamedAsPacked(std::string_view path);
/// Returns the file's extension if it names a compression that cannot be read, such as "lz4", and otherwise "".
std::string UnknownCodecOf(std::string_view file_name);
/// Tells the format by the file's extension, after removing that of any compression.
std::optional<engine::FileFormat> FormatOfName(std::string_view file_name);

}  // namespace mlv::formats
