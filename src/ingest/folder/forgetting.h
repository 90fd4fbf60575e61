#pragma once

#include "ingest/folder/folder_change.h"
#include "sql/statement.h"

// FORGET FILES is the only way in which a view gives up rows that it ingested as APPEND_ONLY. This has that statement,
// and the guard against all other ways.
namespace mlv::ingest {

/// Plans a change for each of a view's folders, which removes the rows of some files as if they had never been
/// ingested. It reads no files, unless the view's ingested rows or bookkeeping are lost. Throws kPathNotFound for a
/// pattern that matches no file.
std::vector<FolderChange> PlanForgetting(lake::Lake& lake, const lake::Object& view,
                                         const std::vector<FolderSettings>& folders, const ast::ForgetFiles& statement);

/// Returns the files of whose rows a view of files has the only copy, and none for other views. Throws kDataAtRisk if
/// that is not known.
std::vector<state::IngestedFile> FindSoleCopies(lake::Lake& lake, const lake::Object& view);

/// Throws kDataAtRisk if FindSoleCopies finds any. `action` says what would discard the rows, such as "a definition
/// without files".
void RequireNoSoleCopies(lake::Lake& lake, const lake::Object& view, std::string_view action);

}  // namespace mlv::ingest
