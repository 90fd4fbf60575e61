#pragma once

#include "formats/files/zip_archive.h"
#include "formats/inspection.h"

// A sheet becomes CSV with a line for each of its rows, so that headers, totals and types follow the same rules.
namespace mlv::formats {

ReadOptions OptionsOfSheetText(ReadOptions of_workbook);

/// Chooses the sheet, and leaves the lines of its title empty.
void WriteSheetAsCsv(Inspection& inspection, const DataFile& file, const ZipArchive& archive, const ByteSink& sink);

}  // namespace mlv::formats
