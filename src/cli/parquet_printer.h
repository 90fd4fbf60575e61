#pragma once

#include <memory>
#include <string>

#include "cli/printer.h"
#include "duck/fwd.h"

namespace mlv::cli {

/// Makes a printer that writes each result to a Parquet file, in order, overwriting the previous result. A repeated
/// column name gets a suffix such as "_1", and an interval is written as text.
std::unique_ptr<Printer> MakeParquetPrinter(duck::Database& database, std::string path);

}  // namespace mlv::cli
