#pragma once

#include "ingest/folder/folder_change.h"
#include "sql/statement.h"

// The only ways in which a view gives up rows that it took as APPEND_ONLY, and the guard against all others.
namespace mlv::ingest {

/// For each of a view's folders, the change that removes the rows of some files, and leaves those files as if they had
/// never been taken. It takes nothing, unless the view's copy or bookkeeping is lost. Throws kPathNotFound for a
/// pattern that matches no file.
std::vector<FolderChange> PlanForgetting(lake::Lake& lake, const lake::Object& view,
                                         const std::vector<FolderSettings>& folders, const ast::ForgetFiles& statement);

/// The files of whose rows the view has the only copy; none if it reads no files. Throws kDataAtRisk if that is not
/// known.
std::vector<state::IngestedFile> FindSoleCopies(lake::Lake& lake, const lake::Object& view);

/// Throws kDataAtRisk if there are any. `action` says what would discard the copy, such as "a definition without
/// files".
void RequireNoSoleCopies(lake::Lake& lake, const lake::Object& view, std::string_view action);

}  // namespace mlv::ingest
