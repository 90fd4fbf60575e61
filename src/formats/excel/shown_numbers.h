#pragma once

#include <optional>
#include <string>
#include <string_view>

// Excel stores dates, times and codes such as 00123 as numbers. Only a cell's format tells what it is.
namespace mlv::formats {

/// As much of a built-in format as says what kind of value it shows.
std::string BuiltInFormat(int id);
/// A format's first section in lower case, without its quoted text, colours and locales.
std::string WithoutLiterals(std::string_view format);

/// Empty unless the format is that of a date or a time.
std::optional<std::string> ShownTime(double days, std::string_view format, bool counts_from_1904);
/// With the 15 digits that Excel keeps, whatever the format rounds it to.
std::string ShownNumber(std::string_view stored, double number, std::string_view format);

}  // namespace mlv::formats
