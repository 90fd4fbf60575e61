#pragma once

#include <set>
#include <string>

#include "lake/fwd.h"
#include "lake/object_name.h"
#include "storage/place.h"

// The folders with the samples of failed refreshes (see view/failures.h). They follow their view's name, so a rename
// or a drop must deal with them.
namespace mlv::write {

storage::Place FolderOfFailure(const lake::Lake& lake, const lake::ObjectName& view);
storage::Place FailuresOfSchema(const lake::Lake& lake, const std::string& schema);

/// Lists the views that have a sample. It takes one request for each schema, and none for each view.
std::set<lake::ObjectName> ListFailures(const lake::Lake& lake);
void ForgetFailure(const lake::Lake& lake, const lake::ObjectName& view);
void MoveFailure(const lake::Lake& lake, const lake::ObjectName& from, const lake::ObjectName& to);

}  // namespace mlv::write
