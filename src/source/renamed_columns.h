#pragma once

#include "ingest/folder/ingestion.h"
#include "lake/definition.h"

namespace mlv::source {

/// Throws kSchemaMismatch if an ingested file lacks a column that the view or one of its readers uses, and has a new
/// one that the view neither declares nor names. Otherwise a renamed column would be NULL in every later row.
void RefuseRenamedColumns(lake::Lake& lake, const lake::ObjectName& name, const lake::Definition& definition,
                          const ingest::FolderChange& folder, const ingest::Ingestion& ingestion);

}  // namespace mlv::source
