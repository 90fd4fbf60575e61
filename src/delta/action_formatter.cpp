#include "delta/action_json.h"
#include "delta/features.h"
#include "delta/json_writer.h"
#include "delta/schema_string.h"

namespace mlv::delta {
namespace {

JsonObject ToJson(const Properties& properties) {
  JsonObject json;
  for (const auto& [key, value] : properties) json.Text(key, value);
  return json;
}

JsonObject ToJson(const PartitionValues& values) {
  JsonObject json;
  for (const auto& [key, value] : values) json.Raw(key, value ? JsonText(*value) : "null");
  return json;
}

JsonObject ToJson(const DeletionVector& vector) {
  return JsonObject()
      .Text("storageType", vector.storage_type)
      .Text("pathOrInlineDv", vector.path_or_inline)
      .Number("offset", vector.offset)
      .Number("sizeInBytes", vector.size_in_bytes)
      .Number("cardinality", vector.cardinality);
}

JsonObject ToJson(const AddFile& file) {
  JsonObject json;
  json.Text("path", file.path).Object("partitionValues", ToJson(file.partition_values)).Number("size", file.size);
  json.Number("modificationTime", file.modification_time).Boolean("dataChange", file.data_change);
  if (!file.stats.empty()) json.Text("stats", file.stats);
  if (!file.tags.empty()) json.Object("tags", ToJson(file.tags));
  if (file.deletion_vector) json.Object("deletionVector", ToJson(*file.deletion_vector));
  if (!file.clustering_provider.empty()) json.Text("clusteringProvider", file.clustering_provider);
  return json.Number("baseRowId", file.base_row_id).Number("defaultRowCommitVersion", file.row_commit_version);
}

JsonObject ToJson(const RemoveFile& file) {
  JsonObject json;
  json.Text("path", file.path).Number("deletionTimestamp", file.deletion_timestamp);
  json.Boolean("dataChange", file.data_change).Boolean("extendedFileMetadata", file.partition_values && file.size);
  if (file.partition_values) json.Object("partitionValues", ToJson(*file.partition_values));
  json.Number("size", file.size);
  if (!file.tags.empty()) json.Object("tags", ToJson(file.tags));
  if (file.deletion_vector) json.Object("deletionVector", ToJson(*file.deletion_vector));
  return json.Number("baseRowId", file.base_row_id).Number("defaultRowCommitVersion", file.row_commit_version);
}

JsonObject ToJson(const ChangeDataFile& file) {
  JsonObject json;
  json.Text("path", file.path).Object("partitionValues", ToJson(file.partition_values));
  return json.Number("size", file.size).Boolean("dataChange", false);
}

JsonObject ToJson(const Metadata& metadata) {
  JsonObject json;
  json.Text("id", metadata.id);
  if (!metadata.name.empty()) json.Text("name", metadata.name);
  if (!metadata.description.empty()) json.Text("description", metadata.description);
  return json.Object("format", JsonObject().Text("provider", "parquet").Object("options", {}))
      .Text("schemaString", WriteSchemaString(metadata.schema))
      .Texts("partitionColumns", metadata.partition_columns)
      .Object("configuration", ToJson(metadata.properties))
      .Number("createdTime", metadata.created_time);
}

JsonObject ToJson(const Protocol& protocol) {
  JsonObject json;
  json.Number("minReaderVersion", protocol.reader_version).Number("minWriterVersion", protocol.writer_version);
  if (protocol.reader_version == kReaderWithFeatures) json.Texts("readerFeatures", protocol.reader_features);
  if (protocol.writer_version == kWriterWithFeatures) json.Texts("writerFeatures", protocol.writer_features);
  return json;
}

JsonObject ToJson(const AppTransaction& transaction) {
  return JsonObject()
      .Text("appId", transaction.app_id)
      .Number("version", transaction.version)
      .Number("lastUpdated", transaction.last_updated);
}

JsonObject ToJson(const DomainMetadata& domain) {
  return JsonObject()
      .Text("domain", domain.domain)
      .Text("configuration", domain.configuration)
      .Boolean("removed", domain.removed);
}

JsonObject ToJson(const CommitInfo& info) {
  JsonObject json;
  json.Number("inCommitTimestamp", info.in_commit_timestamp).Number("timestamp", info.timestamp);
  json.Text("operation", info.operation).Object("operationParameters", ToJson(info.parameters));
  json.Number("readVersion", info.read_version).Text("isolationLevel", "Serializable");
  json.Boolean("isBlindAppend", info.is_blind_append.value_or(false)).Object("operationMetrics", ToJson(info.metrics));
  if (info.keeps_row_ids) json.Object("tags", JsonObject().Text("delta.rowTracking.preserved", "true"));
  return json.Text("engineInfo", info.engine).Text("txnId", info.transaction_id);
}

}  // namespace

std::string FormatActions(const Actions& actions) {
  std::string text;
  const auto append = [&](std::string_view kind, const JsonObject& action) {
    text += JsonObject().Object(kind, action).ToString() + '\n';
  };
  append("commitInfo", ToJson(actions.info));
  if (actions.protocol) append("protocol", ToJson(*actions.protocol));
  if (actions.metadata) append("metaData", ToJson(*actions.metadata));
  for (const AppTransaction& transaction : actions.transactions) append("txn", ToJson(transaction));
  for (const DomainMetadata& domain : actions.domains) append("domainMetadata", ToJson(domain));
  for (const RemoveFile& file : actions.removes) append("remove", ToJson(file));
  for (const AddFile& file : actions.adds) append("add", ToJson(file));
  for (const ChangeDataFile& file : actions.change_files) append("cdc", ToJson(file));
  return text;
}

}  // namespace mlv::delta
