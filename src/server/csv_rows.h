#pragma once

#include <string>

#include "base/data_type.h"
#include "base/time_zone.h"
#include "base/value.h"

// The lines of a download, for a RowStream.
namespace mlv::server {

void AppendCsvRow(std::string& text, const Row& row, const Schema& schema, TimeZone zone);
/// The same, but text that a spreadsheet would take for a formula gets an apostrophe in front.
void AppendSpreadsheetRow(std::string& text, const Row& row, const Schema& schema, TimeZone zone);

}  // namespace mlv::server
