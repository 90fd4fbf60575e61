#include "base/csv_line.h"

#include <algorithm>

#include "base/scanning.h"

namespace mlv {
namespace {

std::string ConsumeBareField(std::string_view& line, size_t from, const CsvLineFormat& format) {
  const size_t end = std::min({line.find(format.separator, from), line.find_first_of("\r\n", from), line.size()});
  std::string field(line.substr(0, end));
  line.remove_prefix(end);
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
    } else if (const std::string_view next = Trim(rest);
               next.empty() || rest.starts_with(format.separator) || next.starts_with(format.separator)) {
      line = rest.starts_with(format.separator) ? rest : next;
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

std::vector<std::string> CsvLineFormat::Split(std::string_view line) const {
  std::vector<std::string> fields;
  for (bool more = true; more; more = ConsumePrefix(line, separator))
    fields.push_back(line.starts_with(quote) ? ConsumeQuotedField(line, *this) : ConsumeBareField(line, 0, *this));
  return fields;
}

std::string CsvLineFormat::Write(std::string_view field) const {
  const bool needs_quotes = field.empty() || field.find(separator) != std::string_view::npos ||
                            field.find_first_of(std::string{quote, '\r', '\n'}) != std::string_view::npos;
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
