#pragma once

#include <string>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"

// The row encoders that a RowStream uses for CSV downloads.
namespace mlv::server {

void AppendCsvRow(std::string& text, const Row& row, const Schema& schema, TimeZone zone);
/// Like AppendCsvRow, but puts an apostrophe before text that a spreadsheet would take for a formula.
void AppendSpreadsheetRow(std::string& text, const Row& row, const Schema& schema, TimeZone zone);

}  // namespace mlv::server
