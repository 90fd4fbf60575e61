#include "view/failures.h"

#include "base/append.h"
#include "base/json.h"
#include "delta/schema_json.h"
#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/documents.h"
#include "lake/name_json.h"
#include "lake/record_json.h"
#include "state/store.h"
#include "view/rejects.h"
#include "view/sensitivity.h"
#include "write/failure_folders.h"

namespace mlv::view {
namespace {

constexpr const char* kSampleFile = "sample.json";

/// The content of kSampleFile.
struct FailureSample {
  /// The columns that the view was to have.
  Schema columns;
  /// The tables and views that its query named.
  std::vector<lake::ObjectName> sources;
  std::vector<lake::StateFile> files;
};

std::string EncodeFailure(const FailureSample& sample) {
  Json sources = Json::array();
  for (const lake::ObjectName& source : sample.sources) sources.push_back(lake::NameToJson(source));
  return Dump({{"format", lake::kFormatVersion},
               {"sources", sources},
               {"schema", delta::SchemaToJson(sample.columns)},
               {"files", lake::StateFilesToJson(sample.files)}});
}

std::optional<FailureSample> ReadSample(const storage::Place& folder) {
  const storage::Place file = folder.Child(kSampleFile);
  const std::optional<std::string> bytes = file.Read();
  if (!bytes) return std::nullopt;
  return Decode(*bytes, file.path(), [&](const Json& json) {
    lake::RefuseNewerFormat(NumberAt(json, "format"), file.path());
    FailureSample sample{.columns = delta::SchemaFromJson(TextAt(json, "schema")),
                         .files = lake::StateFilesFromJson(json.at("files"))};
    for (const Json& source : json.value("sources", Json::array()))
      sample.sources.push_back(lake::NameFromJson(source));
    return sample;
  });
}

}  // namespace

void StoreFailure(lake::Lake& lake, engine::Engine& engine, const lake::ObjectName& view, const BoundView& attempt,
                  const std::vector<plan::PlanPtr>& samples, int64_t clock_micros) {
  const storage::Place folder = write::FolderOfFailure(lake, view);
  const Schema schema = StoredRejectColumns(attempt.schema);
  const state::Store table(lake, folder, {}, schema);
  FailureSample sample{.columns = attempt.schema, .sources = attempt.definition.sources};
  for (const plan::PlanPtr& rows : samples)
    Append(sample.files, table.Append({.plan = WithTypes(rows, schema), .clock_micros = clock_micros}, engine,
                                      [](const storage::Place& /*file*/) {}));
  folder.Child(kSampleFile).Replace(EncodeFailure(sample));
}

std::optional<FailedRows> ReadFailure(lake::Lake& lake, const lake::ObjectName& view) {
  const storage::Place folder = write::FolderOfFailure(lake, view);
  const std::optional<FailureSample> sample = ReadSample(folder);
  if (!sample || !state::AreIntact(folder, sample->files)) return std::nullopt;
  const state::Store table(lake, folder, {}, StoredRejectColumns(sample->columns));
  return FailedRows{.columns = sample->columns, .rows = plan::MakeScan(table.Read(sample->files))};
}

bool IsFailureSensitive(lake::Catalog& catalog, const lake::ObjectName& view) {
  std::vector<lake::ObjectName> names =
      ReadSample(write::FolderOfFailure(catalog.lake(), view)).value_or(FailureSample()).sources;
  names.push_back(view);
  return AnyIsSensitive(catalog, names);
}

}  // namespace mlv::view
