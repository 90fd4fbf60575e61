#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/object_name.h"
#include "storage/place.h"

// Where things are in a lake's folder. We make folders in lower case, and find those that others made in any case.
namespace mlv::lake {

/// Files/_mlv, for what belongs to no one table.
storage::Place StateFolder(const storage::Place& root);
/// Holds the Git commit of the project that was last applied.
storage::Place GitCommitFile(const storage::Place& root);
storage::Place SchemaFolder(const storage::Place& root, std::string_view schema);
/// Where the table or materialized view is, or would be created.
storage::Place TableFolder(const storage::Place& root, const ObjectName& name);
/// The other way round.
ObjectName NameOfFolder(const storage::Place& table);
/// A plain view has no folder under Tables, where other programs would take it for an empty table.
storage::Place PlainViewFile(const storage::Place& root, const ObjectName& name);

/// Any other folder is more likely a wrong path than an empty lake.
bool IsLake(const storage::Place& root);
bool HasLog(const storage::Place& table);
bool SchemaExists(const storage::Place& root, std::string_view schema);
/// Throws kSchemaNotFound.
void RequireSchema(const storage::Place& root, std::string_view schema);

/// Sorted, with the default schema.
std::vector<std::string> ListSchemas(const storage::Place& root);
/// The sorted names that may be tables or views of a schema. Only reading one tells whether it is.
std::vector<ObjectName> ListCandidates(const storage::Place& root, const std::string& schema);

/// An empty file that says that a table is being created in the folder. See new_folder.h.
storage::Place MarkOfNewTable(const storage::Place& table);

/// Deletes a folder unless it holds another file than that mark at some depth, or a writer is at work in it.
void DeleteIfNoFiles(const storage::Place& folder);

}  // namespace mlv::lake
