#include "state/ingested_rows.h"

#include "lake/files/queried_rows.h"

namespace mlv::state {

storage::Place FolderOfIngested(const storage::Place& view, const std::string& slot) {
  return slot.empty() ? FolderOf(view, kIngestedRows) : view.Child(kIngestedRows.folder + ("_" + slot));
}

Store StoreOfIngested(lake::Lake& lake, const storage::Place& folder, const Schema& schema) {
  return {lake, folder, kIngestedRows, schema, folder.name() == kIngestedRows.folder ? "" : folder.name()};
}

Schema ColumnsOfFiles(const lake::IngestedRows& ingested) {
  Schema columns(ingested.schema.begin(), ingested.schema.end() - 1);
  if (!ingested.location.empty())
    std::erase_if(columns, [](const Field& column) { return lake::IsAboutFile(column.name); });
  return columns;
}

bool IsIntact(const storage::Place& folder, const lake::IngestedRows& ingested) {
  return AreIntact(folder, ingested.files) && folder.Child(ingested.list).Exists();
}

}  // namespace mlv::state
