#include "delta/checkpoint_rows.h"

#include <string>
#include <utility>

#include "base/append.h"
#include "base/error_code.h"
#include "delta/features.h"
#include "delta/parsed_statistics.h"
#include "delta/properties.h"
#include "delta/schema_string.h"

namespace mlv::delta {
namespace {

// The positions of the columns. Within each, the code below follows the order of the schema's fields.
enum CheckpointColumn : uint8_t { kTxn, kAdd, kRemove, kMetaData, kProtocol, kDomain, kSidecar };

Field Member(std::string name, DataType type) { return {.name = std::move(name), .type = std::move(type)}; }

Field Group(std::string name, Schema members) { return Member(std::move(name), DataType::Struct(std::move(members))); }

Value Struct(Value::Items members) { return Value(std::move(members)); }

Value ToCell(const std::vector<std::string>& texts) { return Value(Value::Items(texts.begin(), texts.end())); }

Value ToCell(const Properties& properties) {
  Value::Items entries;
  for (const auto& [key, value] : properties) entries.push_back(Struct({Value(key), Value(value)}));
  return Value(std::move(entries));
}

Value ToCell(const PartitionValues& values) {
  Value::Items entries;
  for (const auto& [key, value] : values) entries.push_back(Struct({Value(key), value ? Value(*value) : Value()}));
  return Value(std::move(entries));
}

Value ToCell(const std::optional<DeletionVector>& vector) {
  if (!vector) return {};
  return Struct({Value(vector->storage_type), Value(vector->path_or_inline), NumberOrNull(vector->offset),
                 Value(vector->size_in_bytes), Value(vector->cardinality)});
}

/// The struct `add` has the file's statistics as JSON, as a struct, or as both.
class AddLayout {
 public:
  explicit AddLayout(const Metadata& metadata) {
    if (IsEnabled(metadata, "delta.checkpoint.writeStatsAsStruct")) parsed_.emplace(metadata);
    has_json_ = IsEnabled(metadata, "delta.checkpoint.writeStatsAsJson", true);
  }

  Schema ExtraFields() const { return parsed_ ? parsed_->fields() : Schema(); }

  Value CellOf(const AddFile& file) const {
    // A file with a deletion vector must have its count of rows in some form.
    const bool keeps_json = has_json_ || (file.deletion_vector && !parsed_);
    Value::Items members{Value(file.path),
                         ToCell(file.partition_values),
                         Value(file.size),
                         Value(file.modification_time),
                         Value(false),
                         keeps_json ? TextOrNull(file.stats) : Value(),
                         file.tags.empty() ? Value() : ToCell(file.tags),
                         ToCell(file.deletion_vector),
                         NumberOrNull(file.base_row_id),
                         NumberOrNull(file.row_commit_version),
                         TextOrNull(file.clustering_provider)};
    if (parsed_) Append(members, parsed_->ValuesOf(file));
    return Struct(std::move(members));
  }

 private:
  std::optional<ParsedStatistics> parsed_;
  bool has_json_ = true;
};

Value ToCell(const RemoveFile& file) {
  return Struct({Value(file.path), Value(file.deletion_timestamp), Value(false),
                 Value(file.partition_values && file.size),
                 file.partition_values ? ToCell(*file.partition_values) : Value(), NumberOrNull(file.size),
                 ToCell(file.deletion_vector)});
}

Value ToCell(const Metadata& metadata) {
  return Struct({Value(metadata.id), TextOrNull(metadata.name), TextOrNull(metadata.description),
                 Struct({Value("parquet"), ToCell(Properties())}), Value(WriteSchemaString(metadata.schema)),
                 ToCell(metadata.partition_columns), ToCell(metadata.properties), NumberOrNull(metadata.created_time)});
}

Value ToCell(const Protocol& protocol) {
  return Struct({Value(protocol.reader_version), Value(protocol.writer_version),
                 protocol.reader_version == kReaderWithFeatures ? ToCell(protocol.reader_features) : Value(),
                 protocol.writer_version == kWriterWithFeatures ? ToCell(protocol.writer_features) : Value()});
}

const Value& Required(const Value& cell) {
  if (cell.is_null()) throw Error(ErrorCode::kDeltaInvalidLog, "an action lacks a required field");
  return cell;  // NOLINT(bugprone-return-const-ref-from-parameter): every cell belongs to a row that outlives the call.
}

std::string TextOf(const Value& cell) { return cell.is_null() ? "" : cell.text(); }

std::optional<int64_t> NumberOf(const Value& cell) {
  return cell.is_null() ? std::nullopt : std::optional(cell.integer());
}

std::span<const Value> ItemsOf(const Value& cell) { return cell.is_null() ? std::span<const Value>() : cell.items(); }

std::vector<std::string> TextsOf(const Value& cell) {
  std::vector<std::string> texts;
  for (const Value& item : ItemsOf(cell)) texts.push_back(TextOf(item));
  return texts;
}

template <typename Map>
Map MapOf(const Value& cell) {
  Map map;
  for (const Value& entry : ItemsOf(cell)) {
    auto& slot = map[TextOf(entry.items()[0])];
    if (!entry.items()[1].is_null()) slot = entry.items()[1].text();
  }
  return map;
}

std::optional<DeletionVector> VectorOf(const Value& cell) {
  // Some writers give a struct of NULLs for none.
  if (cell.is_null() || TextOf(cell.items()[0]).empty()) return std::nullopt;
  const Row& fields = cell.items();
  return DeletionVector{.storage_type = fields[0].text(),
                        .path_or_inline = Required(fields[1]).text(),
                        .offset = NumberOf(fields[2]),
                        .size_in_bytes = Required(fields[3]).integer(),
                        .cardinality = Required(fields[4]).integer()};
}

// A checkpoint has very many file actions, so their fields are taken straight from DuckDB's vectors.
class ActionFields {
 public:
  ActionFields(const duck::Vector& column, size_t row) : column_(&column), row_(row) {}

  /// Whether the row has this kind of action. Some writers give a struct of NULLs where it has none.
  bool IsPresent() const { return !column_->IsNull(row_) && !IsNull(0); }
  bool IsNull(size_t field) const { return column_->children()[field].IsNull(row_); }
  Value Get(size_t field) const { return column_->children()[field].Get(row_); }
  std::string Text(size_t field) const {
    return IsNull(field) ? std::string() : std::string(column_->children()[field].GetText(row_));
  }
  std::optional<int64_t> Number(size_t field) const {
    return IsNull(field) ? std::nullopt : std::optional(column_->children()[field].data<int64_t>()[row_]);
  }

 private:
  const duck::Vector* column_;
  size_t row_;
};

AddFile AddOf(const ActionFields& fields) {
  AddFile file{.path = fields.Text(0),
               .partition_values = MapOf<PartitionValues>(fields.Get(1)),
               .size = Required(fields.Get(2)).integer(),
               .modification_time = fields.Number(3).value_or(0),
               .stats = fields.Text(5),
               .base_row_id = fields.Number(8),
               .row_commit_version = fields.Number(9),
               .clustering_provider = fields.Text(10)};
  if (!fields.IsNull(6)) file.tags = MapOf<Properties>(fields.Get(6));
  if (!fields.IsNull(7)) file.deletion_vector = VectorOf(fields.Get(7));
  if (!file.stats.empty() || fields.IsNull(11)) return file;
  if (const auto rows = NumberOf(fields.Get(11).items()[0]))
    file.stats = R"({"numRecords":)" + std::to_string(*rows) + '}';
  return file;
}

RemoveFile RemoveOf(const ActionFields& fields) {
  RemoveFile file{.path = fields.Text(0), .deletion_timestamp = fields.Number(1).value_or(0), .size = fields.Number(5)};
  if (!fields.IsNull(4)) file.partition_values = MapOf<PartitionValues>(fields.Get(4));
  if (!fields.IsNull(6)) file.deletion_vector = VectorOf(fields.Get(6));
  return file;
}

Metadata MetadataOfRow(const Row& fields) {
  return {.id = fields[0].text(),
          .name = TextOf(fields[1]),
          .description = TextOf(fields[2]),
          .schema = ReadSchemaString(Required(fields[4]).text()),
          .partition_columns = TextsOf(fields[5]),
          .properties = MapOf<Properties>(fields[6]),
          .created_time = NumberOf(fields[7])};
}

void AppendOtherAction(const Row& row, LogFileContent& content) {
  Actions& actions = content.actions;
  const auto fields_of = [&](CheckpointColumn column) {
    return row[column].is_null() || row[column].items()[0].is_null() ? nullptr : &row[column].items();
  };
  if (const Row* fields = fields_of(kMetaData)) actions.metadata = MetadataOfRow(*fields);
  if (const Row* fields = fields_of(kSidecar)) content.sidecars.push_back(fields->at(0).text());
  if (const Row* fields = fields_of(kProtocol)) {
    actions.protocol = {.reader_version = static_cast<int>(fields->at(0).integer()),
                        .writer_version = static_cast<int>(Required(fields->at(1)).integer()),
                        .reader_features = TextsOf(fields->at(2)),
                        .writer_features = TextsOf(fields->at(3))};
  }
  if (const Row* fields = fields_of(kTxn)) {
    actions.transactions.push_back({.app_id = fields->at(0).text(),
                                    .version = Required(fields->at(1)).integer(),
                                    .last_updated = NumberOf(fields->at(2))});
  }
  if (const Row* fields = fields_of(kDomain)) {
    actions.domains.push_back({.domain = fields->at(0).text(),
                               .configuration = TextOf(fields->at(1)),
                               .removed = Required(fields->at(2)).boolean()});
  }
}

/// `extra_add_fields` come after those that every checkpoint has in the struct `add`.
Schema CheckpointSchema(const Schema& extra_add_fields) {
  using enum TypeId;
  const DataType map = DataType::Map(kString, kString);
  const DataType texts = DataType::Array(kString);
  const Field vector =
      Group("deletionVector", {Member("storageType", kString), Member("pathOrInlineDv", kString),
                               Member("offset", kInt), Member("sizeInBytes", kInt), Member("cardinality", kLong)});
  const Schema add{Member("path", kString),
                   Member("partitionValues", map),
                   Member("size", kLong),
                   Member("modificationTime", kLong),
                   Member("dataChange", kBoolean),
                   Member("stats", kString),
                   Member("tags", map),
                   vector,
                   Member("baseRowId", kLong),
                   Member("defaultRowCommitVersion", kLong),
                   Member("clusteringProvider", kString)};
  return {
      Group("txn", {Member("appId", kString), Member("version", kLong), Member("lastUpdated", kLong)}),
      Group("add", Concatenate(add, extra_add_fields)),
      Group("remove",
            {Member("path", kString), Member("deletionTimestamp", kLong), Member("dataChange", kBoolean),
             Member("extendedFileMetadata", kBoolean), Member("partitionValues", map), Member("size", kLong), vector}),
      Group("metaData",
            {Member("id", kString), Member("name", kString), Member("description", kString),
             Group("format", {Member("provider", kString), Member("options", map)}), Member("schemaString", kString),
             Member("partitionColumns", texts), Member("configuration", map), Member("createdTime", kLong)}),
      Group("protocol", {Member("minReaderVersion", kInt), Member("minWriterVersion", kInt),
                         Member("readerFeatures", texts), Member("writerFeatures", texts)}),
      Group("domainMetadata",
            {Member("domain", kString), Member("configuration", kString), Member("removed", kBoolean)}),
  };
}

}  // namespace

Schema CheckpointSchemaToWrite(const Metadata& metadata) { return CheckpointSchema(AddLayout(metadata).ExtraFields()); }

Schema CheckpointSchemaToRead() {
  Schema schema = CheckpointSchema({Group("stats_parsed", {Member("numRecords", TypeId::kLong)})});
  schema.push_back(Group("sidecar", {Member("path", TypeId::kString)}));
  return schema;
}

std::vector<Row> ToCheckpointRows(const Snapshot& snapshot, int64_t oldest_tombstone) {
  std::vector<Row> rows;
  const auto append = [&](CheckpointColumn column, Value cell) {
    rows.emplace_back(kSidecar)[column] = std::move(cell);
  };
  append(kProtocol, ToCell(snapshot.protocol()));
  append(kMetaData, ToCell(snapshot.metadata()));
  for (const auto& [id, action] : snapshot.transactions()) {
    append(kTxn, Struct({Value(id), Value(action.version), NumberOrNull(action.last_updated)}));
  }
  for (const auto& [name, action] : snapshot.domains()) {
    append(kDomain, Struct({Value(name), Value(action.configuration), Value(false)}));
  }
  const AddLayout layout(snapshot.metadata());
  for (const AddFile& file : snapshot.files()) append(kAdd, layout.CellOf(file));
  for (const RemoveFile& file : snapshot.Tombstones()) {
    if (file.deletion_timestamp >= oldest_tombstone) append(kRemove, ToCell(file));
  }
  return rows;
}

void AppendCheckpointRows(const duck::Batch& batch, LogFileContent& content) {
  for (size_t row = 0; row < batch.size; ++row) {
    if (const ActionFields add(batch.columns[kAdd], row); add.IsPresent()) {
      content.actions.adds.push_back(AddOf(add));
    } else if (const ActionFields remove(batch.columns[kRemove], row); remove.IsPresent()) {
      content.actions.removes.push_back(RemoveOf(remove));
    } else {
      AppendOtherAction(batch.GetRow(row), content);
    }
  }
}

}  // namespace mlv::delta
