#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lake/definition.h"
#include "lake/fwd.h"
#include "lake/record.h"
#include "plan/catalog.h"

namespace mlv::lake {

/// One place in a materialized view where it reads files. The view keeps separate ingested rows for each.
struct FolderRead {
  /// The key of those ingested rows. For `USING OneLake_Files` it is empty, and so are all other fields.
  std::string slot;
  plan::FileRequest request;
  std::string location;
  /// The flow that reads the files as a stream, if one does.
  std::optional<std::string> flow;
  /// The format that the files had at the last refresh, if there was one.
  std::string known_format;

  /// Whether this read serves the request `other`, made by the flow named `reader` or by the view's query.
  bool Answers(const plan::FileRequest& other, const std::string& reader) const {
    return !slot.empty() && request.files == other.files && request.time_zone == other.time_zone &&
           flow.value_or(reader) == reader;
  }
};

/// Parses the query of a view, or the queries of all its flows.
std::vector<ast::QueryPtr> QueriesOf(const Definition& definition);
/// Computes Definition::folders.
std::vector<std::string> FoldersNamedIn(const Lake& lake, const Definition& definition);

/// Finds the reads of files in a view's queries, and in the plain views that those read. The definition's `sources` and
/// `folders` must be set. A stream keeps the slot that it has in `record`, even if its path has changed.
std::vector<FolderRead> FindFolderReads(Catalog& catalog, const Definition& definition,
                                        const std::optional<Record>& record);

}  // namespace mlv::lake
