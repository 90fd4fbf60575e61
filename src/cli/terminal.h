#pragma once

#include <cstdint>
#include <cstdio>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

// Results go to standard output, and everything else to standard error.
namespace mlv::cli {

/// Thrown when the reader of standard output has closed it.
struct ClosedPipe : std::exception {};

/// These throw ClosedPipe, or kStorage for another failure such as a full disk.
void WriteResults(std::string_view text);
void FlushResults();

/// Each writes a line to standard error, after flushing any results. They never throw for a failed write.
void ShowNote(std::string_view text);
void ShowWarning(std::string_view text);
void ShowError(const Error& error, std::string_view subject = {});

bool IsTerminal(std::FILE* stream);
/// The width of standard output in columns, or nothing if it is not known.
std::optional<size_t> TerminalWidth();

enum class Style : uint8_t { kPlain, kBold, kDim, kRed, kGreen, kYellow };

/// Adds the escape codes of a style, if `stream` is a terminal and NO_COLOR is not set.
std::string Styled(std::string_view text, Style style, std::FILE* stream);

/// Returns the text as valid UTF-8 on one line, with control characters escaped so that data cannot steer the terminal.
std::string Printable(std::string_view text);

/// Counts the columns that printable text takes: two for a wide character, and none for a combining one.
size_t DisplayWidth(std::string_view text);

}  // namespace mlv::cli
