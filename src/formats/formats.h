#pragma once

#include <vector>

#include "formats/inspection.h"

// InspectInput for each format. The files are unpacked, and text is UTF-8.
namespace mlv::formats {

Input InspectCsv(Inspection& inspection, const std::vector<DataFile>& files);
Input InspectJson(Inspection& inspection, const std::vector<DataFile>& files);
/// There is at least one file.
Input InspectParquet(Inspection& inspection, const std::vector<DataFile>& files);

}  // namespace mlv::formats
