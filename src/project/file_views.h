#pragma once

#include <string>
#include <vector>

#include "lake/object.h"

// What an apply does to the rows that a view has taken from its files.
namespace mlv::project {

/// What a stored view of files has taken, if it reads them as `definition` would. Otherwise null.
plan::TablePtr FindIngestedRows(lake::Lake& lake, const lake::ObjectPtr& stored, const lake::Definition& definition);

/// For a view of the base that a development target is to build for itself: a warning if some of its files are gone.
std::vector<std::string> WarnOfLostFiles(lake::Lake& lake, const lake::Object& borrowed);

}  // namespace mlv::project
