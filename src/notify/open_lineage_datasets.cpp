#include "notify/open_lineage_datasets.h"

#include <algorithm>
#include <array>
#include <set>

#include "lake/catalog.h"
#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lineage/links.h"
#include "notify/open_lineage_facets.h"
#include "storage/remote/url.h"
#include "view/sensitivity.h"

namespace mlv::notify {
namespace {

/// Returns a dataset's namespace and name, written as other producers write them for the same folder.
Json DatasetIdentity(lake::Catalog& catalog, const lake::ObjectName& name) {
  const storage::Place& root = catalog.lake().root();
  std::string path = name.name;
  if (!name.schema.empty()) {
    const lake::ObjectPtr object = catalog.FindReadable(name);
    if (name.is_attached() && (!object || object->place.path().empty()))
      return {{"namespace", name.lake}, {"name", name.WithoutLake().ToString()}};
    path = (object ? object->place : lake::TableFolder(root, name)).path();
  } else if (!path.starts_with('/') && !storage::IsUrl(path)) {
    path = root.path() + "/" + path;
  }
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  if (!storage::IsUrl(path)) return {{"namespace", "file"}, {"name", path}};
  const storage::Url url = storage::ParseUrl(path);
  return {{"namespace", url.root}, {"name", url.cloud == storage::Cloud::kS3 ? url.key : "/" + url.key}};
}

Json FieldsJson(const Schema& schema) {
  Json fields = Json::array();
  for (const Field& field : schema) {
    Json json{{"name", field.name}, {"type", field.type.ToString()}};
    if (const auto comment = lake::DecodeColumnComment(field.metadata)) json["description"] = *comment;
    if (field.type.Is(TypeId::kStruct)) json["fields"] = FieldsJson(field.type.fields());
    fields.push_back(std::move(json));
  }
  return fields;
}

Json VersionFacet(delta::Version version) {
  return Facet("DatasetVersionDatasetFacet", "1-0-1", {{"datasetVersion", std::to_string(version)}});
}

void AddStoredSources(lake::Catalog& catalog, const std::vector<lake::ObjectName>& sources,
                      std::set<lake::ObjectName>& seen, std::set<lake::ObjectName>& stored) {
  for (const lake::ObjectName& name : sources) {
    if (!seen.insert(name).second) continue;
    const lake::ObjectPtr object = name.schema.empty() ? nullptr : catalog.FindReadable(name);
    if (!object || object->kind != lake::ObjectKind::kPlainView) {
      stored.insert(name);
    } else if (object->definition) {
      AddStoredSources(catalog, object->definition->sources, seen, stored);
    }
  }
}

Json InputFieldJson(lake::Catalog& catalog, const lineage::Link& link) {
  constexpr std::array<std::string_view, 9> kSubtypes = {
      "IDENTITY", "TRANSFORMATION", "AGGREGATION", "CONDITIONAL", "WINDOW", "FILTER", "JOIN", "GROUP_BY", "SORT"};
  Json field = DatasetIdentity(catalog, link.source.table);
  field["field"] = link.source.column.value();
  for (const plan::Influence influence : link.influences) {
    field["transformations"].push_back({{"type", plan::IsDirect(influence) ? "DIRECT" : "INDIRECT"},
                                        {"subtype", kSubtypes.at(static_cast<size_t>(influence))}});
  }
  return field;
}

Json AssertionJson(const lake::RuleAction& rule, const std::vector<lake::Violations>& violations,
                   const lake::Object* view) {
  const auto broken = std::ranges::find(violations, rule.constraint, &lake::Violations::constraint);
  const int64_t count = broken == violations.end() ? 0 : broken->count;
  Json json{{"assertion", rule.constraint},
            {"name", rule.constraint},
            {"success", count == 0},
            {"severity", rule.action == MismatchAction::kFail ? "error" : "warn"},
            {"expected", "0"},
            {"actual", std::to_string(count)},
            {"params", {{"onMismatch", ActionName(rule.action)}}}};
  if (view == nullptr || !view->definition) return json;
  for (const lake::Constraint& constraint : view->definition->constraints) {
    if (constraint.name == rule.constraint) json.update({{"content", constraint.rule}, {"contentType", "sql"}});
  }
  return json;
}

}  // namespace

Json DatasetJson(lake::Catalog& catalog, const lake::ObjectName& name) {
  Json dataset = DatasetIdentity(catalog, name);
  const lake::ObjectPtr object = name.schema.empty() ? nullptr : catalog.FindReadable(name);
  if (!object || !object->snapshot) return dataset;
  Json& facets = dataset["facets"];
  facets["schema"] = Facet("SchemaDatasetFacet", "1-2-0", {{"fields", FieldsJson(object->snapshot->schema())}});
  facets["storage"] = Facet("StorageDatasetFacet", "1-0-1", {{"storageLayer", "delta"}, {"fileFormat", "parquet"}});
  lake::Catalog& owner = catalog.Of(name.lake);
  const storage::Place& root = owner.Find(name.WithoutLake()) ? owner.lake().root() : owner.lake().base().value();
  const Json table{{"namespace", (root.IsLocal() ? "file:" : "") + root.path()},
                   {"name", name.WithoutLake().ToString()},
                   {"type", "TABLE"}};
  facets["symlinks"] = Facet("SymlinksDatasetFacet", "1-0-1", {{"identifiers", Json::array({table})}});
  AddDescriptiveFacets("Dataset", object->comment, view::WithInheritedSensitivity(catalog, *object), facets);
  return dataset;
}

Json InputsJson(lake::Catalog& catalog, const std::vector<lake::ObjectName>& sources,
                const std::optional<lake::Record>& record) {
  std::set<lake::ObjectName> seen;
  std::set<lake::ObjectName> stored;
  AddStoredSources(catalog, sources, seen, stored);
  Json inputs = Json::array();
  for (const lake::ObjectName& name : stored) {
    Json& input = inputs.emplace_back(DatasetJson(catalog, name));
    if (!record) continue;
    const auto read = std::ranges::find(record->sources, name, &lake::SourceVersion::name);
    if (read != record->sources.end()) input["facets"]["version"] = VersionFacet(read->version);
  }
  return inputs;
}

void AddAssertions(const lake::Object* view, const lake::ViewResult& result, Json& dataset) {
  const bool is_completed = result.status == lake::Status::kCompleted;
  // The counts of an increment cover only its own rows.
  const auto& violations = is_completed && result.standing ? result.standing->violations : result.violations;
  Json assertions = Json::array();
  for (const lake::RuleAction& rule : result.rules) {
    Json assertion = AssertionJson(rule, violations, view);
    // A refresh that failed may not have got to the other rules.
    if (is_completed || assertion.at("success") == false) assertions.push_back(std::move(assertion));
  }
  if (assertions.empty()) return;
  dataset["facets"]["dataQualityAssertions"] =
      Facet("DataQualityAssertionsDatasetFacet", "1-2-0", {{"assertions", assertions}});
}

void AddMeasures(const lake::Object& view, const lake::ViewResult& result, Json& dataset) {
  const delta::Snapshot& snapshot = *view.RequireSnapshot();
  Json metrics{
      {"bytes", snapshot.SizeInBytes()}, {"fileCount", snapshot.files().size()}, {"columnMetrics", Json::object()}};
  if (const std::optional<int64_t> rows = snapshot.CountRows()) metrics["rowCount"] = *rows;
  dataset["facets"]["version"] = VersionFacet(snapshot.version());
  dataset["facets"]["dataQualityMetrics"] = Facet("DataQualityMetricsDatasetFacet", "1-0-1", metrics);
  dataset["outputFacets"]["outputStatistics"] =
      Facet("OutputStatisticsOutputDatasetFacet", "1-0-2", {{"rowCount", result.rows_inserted}});
}

void AddColumnLineage(lake::Catalog& catalog, const lake::Object& view, Json& dataset) {
  Json facet{{"fields", Json::object()}, {"dataset", Json::array()}};
  for (const lineage::Link& link : lineage::LinksInto(catalog, view, lineage::PlainViews::kInlined)) {
    if (!link.source.column) continue;
    Json& inputs = link.target.column ? facet["fields"][*link.target.column]["inputFields"] : facet["dataset"];
    inputs.push_back(InputFieldJson(catalog, link));
  }
  dataset["facets"]["columnLineage"] = Facet("ColumnLineageDatasetFacet", "1-2-0", facet);
}

}  // namespace mlv::notify
