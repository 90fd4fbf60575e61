#include "lake/taken_rows.h"

#include <fmt/format.h>

namespace mlv::lake {

storage::Place FolderOfTaken(const storage::Place& view) { return view.Child("_mlv_taken"); }

SideTable TableOfTaken(Lake& lake, const storage::Place& view, const Schema& schema) {
  // To remove the rows of one file, the side files that hold them are written anew, so those stay small.
  return {lake, FolderOfTaken(view), schema, {{"delta.targetFileSize", "32mb"}}};
}

Schema ColumnsOfFiles(const Taken& taken) { return {taken.schema.begin(), taken.schema.end() - 1}; }

bool IsIntact(const storage::Place& view, const Taken& taken) {
  return AreIntact(FolderOfTaken(view), taken.files) && FolderOfTaken(view).Child(taken.list).Exists();
}

plan::TablePtr RequireTakenRows(Lake& lake, const Object& view) {
  const std::optional<Record> record = ReadRecord(*view.RequireSnapshot());
  if (!record || !record->taken) {
    throw Error({.code = ErrorCode::kSchemaMismatch,
                 .message = fmt::format("what {} has taken from its files is not on record", view.name.Quoted()),
                 .hint = "Refresh the view, which recovers that or says what to do."});
  }
  return TableOfTaken(lake, view.place, record->taken->schema).Read(record->taken->files);
}

}  // namespace mlv::lake
