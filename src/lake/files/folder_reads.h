#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lake/catalog.h"
#include "lake/record.h"

namespace mlv::lake {

/// One place where a materialized view reads files. The view keeps a copy of their rows for each such place.
struct FolderRead {
  /// Names that copy. It is empty for `USING OneLake_Files`, and then so is all that follows.
  std::string slot;
  plan::FileRequest request;
  std::string location;
  /// The flow that reads the files as a stream, if one does.
  std::optional<std::string> flow;
  /// The format that the files had at the last refresh, if there was one.
  std::string known_format;

  /// Whether this is what `reader`, a flow or else the view's query, means by the request.
  bool Answers(const plan::FileRequest& other, const std::string& reader) const {
    return !slot.empty() && request.files == other.files && request.time_zone == other.time_zone &&
           flow.value_or(reader) == reader;
  }
};

/// The queries of a view or of all its flows.
std::vector<ast::QueryPtr> QueriesOf(const Definition& definition);
/// The value of Definition::folders.
std::vector<std::string> FoldersNamedIn(const Lake& lake, const Definition& definition);

/// Finds them in a view's queries, and in the plain views that those read. The definition must have its sources and
/// folders. A stream keeps the slot that it has in `record`, also where its path has changed.
std::vector<FolderRead> FindFolderReads(Catalog& catalog, const Definition& definition,
                                        const std::optional<Record>& record);

}  // namespace mlv::lake
