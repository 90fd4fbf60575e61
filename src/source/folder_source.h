#pragma once

#include "ingest/folder/folder_change.h"
#include "source/source.h"

namespace mlv::source {

/// The files of a view, given how they differ from those that it has ingested. Its position is the list of those files.
/// Fetching it reads the new ones into the view's side state. `view` has the definition and the properties that the
/// refresh is for.
SourcePtr MakeFolderSource(lake::Lake& lake, lake::ObjectPtr view, ingest::FolderChange files);

}  // namespace mlv::source
