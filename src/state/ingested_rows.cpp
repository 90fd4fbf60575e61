#include "state/ingested_rows.h"

#include <fmt/format.h>

namespace mlv::state {

storage::Place FolderOfIngested(const storage::Place& view) { return FolderOf(view, kIngestedRows); }

Store StoreOfIngested(lake::Lake& lake, const storage::Place& view, const Schema& schema) {
  return {lake, FolderOfIngested(view), kIngestedRows, schema};
}

Schema ColumnsOfFiles(const lake::IngestedRows& ingested) {
  return {ingested.schema.begin(), ingested.schema.end() - 1};
}

bool IsIntact(const storage::Place& view, const lake::IngestedRows& ingested) {
  return AreIntact(FolderOfIngested(view), ingested.files) && FolderOfIngested(view).Child(ingested.list).Exists();
}

plan::TablePtr RequireIngestedRows(lake::Lake& lake, const lake::Object& view) {
  const std::optional<lake::Record> record = lake::ReadRecord(*view.RequireSnapshot());
  if (!record || !record->ingested) {
    throw Error({.code = ErrorCode::kSchemaMismatch,
                 .message = fmt::format("what {} has taken from its files is not on record", view.name.Quoted()),
                 .hint = "Refresh the view, which recovers that or says what to do."});
  }
  return StoreOfIngested(lake, view.place, record->ingested->schema).Read(record->ingested->files);
}

}  // namespace mlv::state
