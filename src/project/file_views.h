#pragma once

#include <string>
#include <vector>

#include "refresh/new_view.h"

// How an apply treats the rows that a view of files has ingested.
namespace mlv::project {

/// Gives a new view the ingested rows of the stored view, if both read the same files with the same options and
/// settings.
void ReuseIngestedRows(lake::Catalog& catalog, const lake::ObjectPtr& stored, refresh::NewView& view);

/// Returns a warning if some files that the base lake's view has ingested are gone, since a development target that
/// builds the view itself must read them again.
std::vector<std::string> WarnOfLostFiles(lake::Lake& lake, const lake::Object& borrowed);

}  // namespace mlv::project
