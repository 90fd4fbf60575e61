#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lake/files/folder_reads.h"
#include "plan/plan.h"

namespace mlv::view {

/// What a view holds that its query reads beside tables: its copies of files, its history, and its own frozen rows.
struct Holdings {
  storage::Place folder;
  /// The view as it is stored, which for a new definition is the one that it replaces. Null if there is none.
  lake::ObjectPtr stored;
  /// Whether the stored rows are history that the definition builds on.
  bool keeps_rows = false;
  bool is_for_new_definition = false;
  /// That of the stored view. For a streaming table, it has an entry for each flow.
  std::optional<lake::Record> record;
  std::vector<lake::FolderRead> folders;
  /// The copies of those whose columns are known, by slot.
  std::map<std::string, plan::TablePtr> ingested;
  /// A condition on frozen rows, which this one refresh is to compute again.
  std::string reopened;
  /// For lineage and unit tests: each stream is its whole table, and nothing is kept.
  bool has_no_past = false;

  /// The read that `reader`, a flow or else the view's query, means by a request.
  const lake::FolderRead& RequireFolder(const plan::FileRequest& request,
                                        const std::optional<std::string>& reader) const;
  /// Throws kSchemaMismatch if the copy is not on record.
  plan::TablePtr RequireIngested(const std::string& slot) const;
};

/// Those of a stored view, as its last refresh left them.
Holdings HoldingsOf(lake::Catalog& catalog, const lake::Object& view);
Holdings HoldingsOf(lake::Catalog& catalog, const lake::Object& view, const std::optional<lake::Record>& record);

/// What a new definition takes over from the view that it replaces, beside the rows of files.
enum class Inheritance : uint8_t {
  kHistory,
  kNothing,
  kAllRows,  // Also where the view has had no frozen rows so far.
};

/// Those of a new definition, which get no copy of files yet. Fills in the definition's folders, and its sources as far
/// as the text tells them. Throws kDataAtRisk if the history of `replaced`, which may be null, is in doubt.
Holdings HoldingsOfNew(lake::Catalog& catalog, lake::Definition& definition, const storage::Place& folder,
                       const lake::ObjectPtr& replaced, Inheritance inheritance = Inheritance::kHistory);

/// The rows of a copy of files under the columns that the query sees.
plan::PlanPtr ShowFolder(const lake::FolderRead& read, const plan::TablePtr& rows);

}  // namespace mlv::view
