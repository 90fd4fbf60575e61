#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/object_name.h"
#include "storage/place.h"

// Where things are in a lake's folder. LakeViews names folders in lower case, but finds those of others in any case.
namespace mlv::lake {

/// Returns Files/_mlv, the folder for whatever belongs to no single table.
storage::Place StateFolder(const storage::Place& root);
/// Returns the file that holds the Git commit of the project that was last applied.
storage::Place GitCommitFile(const storage::Place& root);
storage::Place SchemaFolder(const storage::Place& root, std::string_view schema);
/// Returns the folder where a table or materialized view is, or would be created.
storage::Place TableFolder(const storage::Place& root, const ObjectName& name);
/// The inverse of TableFolder.
ObjectName NameOfFolder(const storage::Place& table);
/// Returns the file of a plain view. It is not under Tables, where other programs would take it for an empty table.
storage::Place PlainViewFile(const storage::Place& root, const ObjectName& name);

/// Whether the folder has Tables or Files. Any other folder is more likely a wrong path than an empty lake.
bool IsLake(const storage::Place& root);
bool HasLog(const storage::Place& table);
bool SchemaExists(const storage::Place& root, std::string_view schema);
/// Throws kSchemaNotFound.
void RequireSchema(const storage::Place& root, std::string_view schema);

/// Lists the names of the schemas, sorted. The default schema is always among them.
std::vector<std::string> ListSchemas(const storage::Place& root);
/// Lists the sorted names that may be tables or views of a schema. Only reading an object tells whether it is one.
std::vector<ObjectName> ListCandidates(const storage::Place& root, const std::string& schema);

/// Returns the empty file which marks that a table is being created in the folder. See new_folder.h.
storage::Place MarkOfNewTable(const storage::Place& table);

/// Deletes a folder, unless it holds any file but that mark, at any depth, or a writer is at work in it.
void DeleteIfNoFiles(const storage::Place& folder);

}  // namespace mlv::lake
