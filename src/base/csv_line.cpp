#include "base/csv_line.h"

#include <cstdint>

#include "base/scanning.h"

namespace mlv {
namespace {

bool IsCsvBlank(char byte) { return static_cast<uint8_t>(byte) <= ' '; }

/// Skips the white space before the next field or separator.
std::string_view AfterBlanks(std::string_view line, const CsvLineFormat& format) {
  while (!line.empty() && IsCsvBlank(line.front()) && !line.starts_with(format.separator)) line.remove_prefix(1);
  return line;
}

std::string ConsumeBareField(std::string_view& line, size_t from, const CsvLineFormat& format) {
  std::string field(line.substr(0, line.find(format.separator, from)));
  line.remove_prefix(field.size());
  while (format.trims_end && !field.empty() && IsCsvBlank(field.back())) field.pop_back();
  return field;
}

std::string ConsumeQuotedField(std::string_view& line, const CsvLineFormat& format) {
  std::string field;
  for (size_t index = 1; index < line.size(); ++index) {
    const std::string_view rest = line.substr(index + 1);
    if (line[index] == format.escape && (rest.starts_with(format.quote) || rest.starts_with(format.escape))) {
      field += line[++index];
    } else if (line[index] != format.quote) {
      field += line[index];
    } else if (const std::string_view next = AfterBlanks(rest, format);
               next.empty() || next.starts_with(format.separator)) {
      line = next;
      return field;
    } else {
      // If text follows the closing quote, Spark takes the field verbatim, up to the next separator.
      return ConsumeBareField(line, index, format);
    }
  }
  line = {};
  return field;
}

}  // namespace

std::vector<std::optional<std::string>> CsvLineFormat::Split(std::string_view line) const {
  std::vector<std::optional<std::string>> fields;
  for (bool more = true; more; more = ConsumePrefix(line, separator)) {
    if (trims_start) line = AfterBlanks(line, *this);
    const bool is_quoted = line.starts_with(quote);
    fields.emplace_back(is_quoted ? ConsumeQuotedField(line, *this) : ConsumeBareField(line, 0, *this));
    if (!is_quoted && fields.back() == "") fields.back().reset();
  }
  return fields;
}

std::string CsvLineFormat::Write(std::string_view field) const {
  while (trims_start && !field.empty() && IsCsvBlank(field.front())) field.remove_prefix(1);
  const bool needs_quotes = field.empty() || field.find(separator) != std::string_view::npos ||
                            field.find_first_of(std::string{quote, '\r', '\n'}) != std::string_view::npos;
  while (trims_end && !field.empty() && IsCsvBlank(field.back())) field.remove_suffix(1);
  if (!needs_quotes) return std::string(field);
  std::string text(1, quote);
  for (const char byte : field) {
    if (byte == quote || byte == escape) text += escape;
    text += byte;
  }
  return text + quote;
}

void AppendCsvField(std::string& line, std::string_view field) {
  if (!field.empty() && field.find_first_of(",\"\r\n") == std::string_view::npos) {
    line += field;
    return;
  }
  line += '"';
  for (const char character : field) line.append(character == '"' ? 2 : 1, character);
  line += '"';
}

}  // namespace mlv
