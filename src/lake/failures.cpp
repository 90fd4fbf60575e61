#include "lake/failures.h"

#include "base/append.h"
#include "lake/documents.h"
#include "lake/layout.h"
#include "lake/rejects.h"
#include "lake/sensitivity.h"
#include "lake/side_files.h"

namespace mlv::lake {
namespace {

constexpr const char* kSampleFile = "sample.json";

storage::Place FolderOfFailures(const Lake& lake) { return StateFolder(lake.root()).Child("failures"); }

storage::Place FolderOfFailure(const Lake& lake, const ObjectName& view) {
  return FailuresOfSchema(lake, view.schema).Child(view.name);
}

std::optional<FailureSample> ReadSample(const storage::Place& folder) {
  const storage::Place file = folder.Child(kSampleFile);
  const std::optional<std::string> bytes = file.Read();
  return bytes ? std::optional(DecodeFailure(*bytes, file.path())) : std::nullopt;
}

}  // namespace

void StoreFailure(Lake& lake, engine::Engine& engine, const ObjectName& view, const BoundView& attempt,
                  const std::vector<plan::PlanPtr>& samples, int64_t clock_micros) {
  const storage::Place folder = FolderOfFailure(lake, view);
  const Schema schema = StoredRejectColumns(attempt.schema);
  const SideTable table(lake, folder, schema);
  FailureSample sample{.columns = attempt.schema, .sources = attempt.definition.sources};
  for (const plan::PlanPtr& rows : samples)
    Append(sample.files, table.Write({.plan = WithTypes(rows, schema), .clock_micros = clock_micros}, engine));
  folder.Child(kSampleFile).Replace(EncodeFailure(sample));
}

std::optional<FailedRows> ReadFailure(Lake& lake, const ObjectName& view) {
  const storage::Place folder = FolderOfFailure(lake, view);
  const std::optional<FailureSample> sample = ReadSample(folder);
  if (!sample || !AreIntact(folder, sample->files)) return std::nullopt;
  const SideTable table(lake, folder, StoredRejectColumns(sample->columns));
  return FailedRows{.columns = sample->columns, .rows = plan::MakeScan(table.Read(sample->files))};
}

bool IsFailureSensitive(Catalog& catalog, const ObjectName& view) {
  std::vector<ObjectName> names = ReadSample(FolderOfFailure(catalog.lake(), view)).value_or(FailureSample()).sources;
  names.push_back(view);
  return AnyIsSensitive(catalog, names);
}

void ForgetFailure(const Lake& lake, const ObjectName& view) {
  if (const storage::Place folder = FolderOfFailure(lake, view); folder.Exists()) folder.DeleteFolder();
}

std::set<ObjectName> ListFailures(const Lake& lake) {
  std::set<ObjectName> views;
  for (const storage::Entry& schema : FolderOfFailures(lake).List()) {
    for (const storage::Entry& view : FailuresOfSchema(lake, schema.name).List())
      views.insert({schema.name, view.name});
  }
  return views;
}

void MoveFailure(const Lake& lake, const ObjectName& from, const ObjectName& to) {
  ForgetFailure(lake, to);
  const storage::Place folder = FolderOfFailure(lake, from);
  if (folder.Exists() && !folder.RenameTo(FolderOfFailure(lake, to))) folder.DeleteFolder();
}

storage::Place FailuresOfSchema(const Lake& lake, const std::string& schema) {
  return FolderOfFailures(lake).Child(schema);
}

}  // namespace mlv::lake
