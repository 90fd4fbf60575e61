#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lake/files/folder_reads.h"
#include "lake/object.h"
#include "plan/plan.h"

namespace mlv::view {

/// The inputs that a view stores itself, and that its query reads beside tables: its ingested copies of files, its
/// history, and its own frozen rows.
struct StoredInputs {
  storage::Place folder;
  /// The view as it is stored, which for a new definition is the one that it replaces. Null if there is none.
  lake::ObjectPtr stored;
  /// Whether the stored rows are history that the definition builds on.
  bool keeps_rows = false;
  bool is_for_new_definition = false;
  /// The record of the stored view. For a streaming table, it has an entry for each flow.
  std::optional<lake::Record> record;
  std::vector<lake::FolderRead> folders;
  /// The ingested rows of the folders whose columns are known, by slot.
  std::map<std::string, plan::TablePtr> ingested;
  /// A condition that selects frozen rows which this one refresh is to compute again. Usually empty.
  std::string reopened;
  /// Set for lineage and unit tests: each stream is read as its whole table, and there are no kept rows.
  bool ignores_history = false;

  /// Returns the entry of `folders` that a request refers to. `reader` is the flow's name, or unset for the view's
  /// query.
  const lake::FolderRead& RequireFolder(const plan::FileRequest& request,
                                        const std::optional<std::string>& reader) const;
  /// Returns the ingested rows of a slot. Throws kSchemaMismatch if they are not on record.
  plan::TablePtr RequireIngested(const std::string& slot) const;
};

/// Returns the stored inputs of a view as its last refresh left them.
StoredInputs StoredInputsOf(lake::Catalog& catalog, const lake::Object& view);
StoredInputs StoredInputsOf(lake::Catalog& catalog, const lake::Object& view,
                            const std::optional<lake::Record>& record);

/// What a new definition takes over from the view that it replaces, beside the rows of files.
enum class Inheritance : uint8_t {
  kHistory,
  kNothing,
  kAllRows,  // All stored rows, even if the view has had no frozen rows so far.
};

/// Returns the stored inputs of a new definition, as yet without ingested rows. Fills in the definition's folders, and
/// the sources that its text names. Throws kDataAtRisk if the history of `replaced`, which may be null, may be damaged.
StoredInputs StoredInputsOfNew(lake::Catalog& catalog, lake::Definition& definition, const storage::Place& folder,
                               const lake::ObjectPtr& replaced, Inheritance inheritance = Inheritance::kHistory);

/// Returns a scan of a folder's ingested rows, with the columns that the query sees.
plan::PlanPtr ShowFolder(const lake::FolderRead& read, const plan::TablePtr& rows);

}  // namespace mlv::view
