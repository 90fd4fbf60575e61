#pragma once

#include <string>
#include <vector>

#include "refresh/new_view.h"

// What an apply does to the rows that a view has taken from its files.
namespace mlv::project {

/// Gives a new view what a stored view of files has taken, if that reads them in the same way.
void ReuseIngestedRows(lake::Catalog& catalog, const lake::ObjectPtr& stored, refresh::NewView& view);

/// For a view of the base that a development target is to build for itself: a warning if some of its files are gone.
std::vector<std::string> WarnOfLostFiles(lake::Lake& lake, const lake::Object& borrowed);

}  // namespace mlv::project
