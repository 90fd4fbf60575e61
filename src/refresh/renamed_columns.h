#pragma once

#include "ingest/folder/intake.h"
#include "lake/definition.h"

namespace mlv::refresh {

/// Throws kSchemaMismatch if a file of the intake lacks a column that the view or one of its readers uses, and has a
/// new one that nobody has declared or named. Taken as it is, a renamed column would be NULL in every later row.
void RefuseRenamedColumns(lake::Lake& lake, const lake::ObjectName& name, const lake::Definition& definition,
                          const ingest::FolderChange& folder, const ingest::Intake& intake);

}  // namespace mlv::refresh
