#pragma once

#include "formats/files/zip_archive.h"
#include "formats/inspection.h"

// A sheet becomes CSV with a line for each of its rows, so that headers, totals and types follow the same rules.
namespace mlv::formats {

/// Turns the options for a workbook into those for the CSV of its sheet.
ReadOptions OptionsOfSheetText(ReadOptions options);

/// Chooses a sheet of the workbook, and writes it as CSV. The lines of its title are left empty.
void WriteSheetAsCsv(Inspection& inspection, const DataFile& file, const ZipArchive& archive, const ByteSink& sink);

}  // namespace mlv::formats
