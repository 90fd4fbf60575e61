#include "formats/declared_columns.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "sql/parser.h"

namespace mlv::formats {
namespace {

/// Splits at the commas outside brackets and quotes.
std::vector<std::string_view> SplitColumns(std::string_view text) {
  std::vector<std::string_view> columns;
  size_t start = 0;
  int depth = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    const char byte = text[index];
    if (byte == '`' || byte == '\'') index = std::min(text.find(byte, index + 1), text.size());
    depth += static_cast<int>(byte == '(' || byte == '<') - static_cast<int>(byte == ')' || byte == '>');
    if (byte != ',' || depth != 0) continue;
    columns.push_back(Trim(text.substr(start, index - start)));
    start = index + 1;
  }
  columns.push_back(Trim(text.substr(start)));
  return columns;
}

}  // namespace

Schema ParseDeclaredColumns(std::string_view text) {
  Schema schema;
  for (const std::string_view column : SplitColumns(text)) {
    const bool is_quoted_name =
        column.size() > 2 && column.starts_with('`') && column.find('`', 1) == column.size() - 1;
    if (is_quoted_name || (!column.empty() && column.find_first_of(" \t\n`<:") == std::string_view::npos)) {
      schema.push_back({.name = std::string(is_quoted_name ? column.substr(1, column.size() - 2) : column)});
    } else {
      Append(schema, sql::ParseSchema(column));
    }
  }
  for (const Field& field : schema) {
    if (field.nullable) continue;
    throw Error({.code = ErrorCode::kUnsupported,
                 .message = "--schema takes no NOT NULL, as on column " + Quote(field.name),
                 .hint = "Make the table with CREATE TABLE, and load with --mode append."});
  }
  return schema;
}

}  // namespace mlv::formats
