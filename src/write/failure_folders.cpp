#include "write/failure_folders.h"

#include "lake/lake.h"
#include "lake/layout.h"

namespace mlv::write {
namespace {

storage::Place FolderOfFailures(const lake::Lake& lake) { return lake::StateFolder(lake.root()).Child("failures"); }

}  // namespace

storage::Place FolderOfFailure(const lake::Lake& lake, const lake::ObjectName& view) {
  return FailuresOfSchema(lake, view.schema).Child(view.name);
}

void ForgetFailure(const lake::Lake& lake, const lake::ObjectName& view) {
  if (const storage::Place folder = FolderOfFailure(lake, view); folder.Exists()) folder.DeleteFolder();
}

std::set<lake::ObjectName> ListFailures(const lake::Lake& lake) {
  std::set<lake::ObjectName> views;
  for (const storage::Entry& schema : FolderOfFailures(lake).List()) {
    for (const storage::Entry& view : FailuresOfSchema(lake, schema.name).List())
      views.insert({schema.name, view.name});
  }
  return views;
}

void MoveFailure(const lake::Lake& lake, const lake::ObjectName& from, const lake::ObjectName& to) {
  ForgetFailure(lake, to);
  const storage::Place folder = FolderOfFailure(lake, from);
  if (folder.Exists() && !folder.RenameTo(FolderOfFailure(lake, to))) folder.DeleteFolder();
}

storage::Place FailuresOfSchema(const lake::Lake& lake, const std::string& schema) {
  return FolderOfFailures(lake).Child(schema);
}

}  // namespace mlv::write
