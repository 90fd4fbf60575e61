#pragma once

#include <optional>
#include <string>
#include <string_view>

// Excel stores dates, times and codes such as 00123 as numbers. Only a cell's format tells what it is.
namespace mlv::formats {

/// Returns just enough of a built-in number format to tell whether it shows a date, a time or both.
std::string BuiltInFormat(int id);
/// Returns a format's first section in lower case, without its quoted text, colours and locales.
std::string WithoutLiterals(std::string_view format);

/// Spells a cell's serial number as a date or time. Returns nothing unless the format shows one.
std::optional<std::string> ShownTime(double days, std::string_view format, bool counts_from_1904);
/// Spells a number with the 15 digits that Excel keeps, whatever the format rounds it to.
std::string ShownNumber(std::string_view stored, double number, std::string_view format);

}  // namespace mlv::formats
