#pragma once

#include <vector>

#include "formats/inspection.h"

// The part of InspectInput that is specific to each format. The files are already unpacked, and text is UTF-8.
namespace mlv::formats {

Input InspectCsv(Inspection& inspection, const std::vector<DataFile>& files);
Input InspectJson(Inspection& inspection, const std::vector<DataFile>& files);
/// Requires at least one file.
Input InspectParquet(Inspection& inspection, const std::vector<DataFile>& files);

}  // namespace mlv::formats
