#include "delta/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/column_rule.h"
#include "delta/columns.h"
#include "delta/properties.h"
#include "delta/schema_json.h"

namespace mlv::delta {
namespace {

struct Feature {
  std::string_view name;
  /// The writer version that implies it; 0 if it must be listed.
  int legacy_writer = 0;
  bool binds_readers = false;
  bool writable = true;
};

constexpr auto kFeatures = std::to_array<Feature>({
    {.name = "appendOnly", .legacy_writer = 2},
    {.name = "invariants", .legacy_writer = 2},
    {.name = "checkConstraints", .legacy_writer = 3},
    {.name = "changeDataFeed", .legacy_writer = 4},
    {.name = "generatedColumns", .legacy_writer = 4},
    {.name = "columnMapping", .legacy_writer = 5, .binds_readers = true},
    {.name = "identityColumns", .legacy_writer = 6},
    {.name = "domainMetadata"},
    {.name = "rowTracking"},
    {.name = "clustering"},
    {.name = "allowColumnDefaults"},
    {.name = "inCommitTimestamp"},
    {.name = "checkpointProtection"},
    {.name = "deletionVectors", .binds_readers = true},
    {.name = "timestampNtz", .binds_readers = true},
    {.name = "typeWidening", .binds_readers = true},
    {.name = "typeWidening-preview", .binds_readers = true},
    {.name = "v2Checkpoint", .binds_readers = true},
    {.name = "vacuumProtocolCheck", .binds_readers = true},
    {.name = "variantType", .binds_readers = true},
    {.name = "variantType-preview", .binds_readers = true},
    {.name = "variantShredding", .binds_readers = true, .writable = false},
    {.name = "variantShredding-preview", .binds_readers = true, .writable = false},
});

// Properties that turn on a feature, with the name of the feature.
constexpr auto kFeatureSwitches = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"delta.appendOnly", "appendOnly"},
    {"delta.enableChangeDataFeed", "changeDataFeed"},
    {"delta.enableDeletionVectors", "deletionVectors"},
    {"delta.enableTypeWidening", "typeWidening"},
    {"delta.enableInCommitTimestamps", "inCommitTimestamp"},
    {"delta.enableRowTracking", "rowTracking"},
    {"delta.enableIcebergCompatV1", "icebergCompatV1"},
    {"delta.enableIcebergCompatV2", "icebergCompatV2"},
});

const Feature* FindFeature(std::string_view name) {
  const auto* found =
      std::ranges::find_if(kFeatures, [&](const Feature& feature) { return EqualsIgnoreCase(feature.name, name); });
  return found == kFeatures.end() ? nullptr : found;
}

bool Lists(std::span<const std::string> features, std::string_view name) {
  return std::ranges::find(features, name) != features.end();
}

[[noreturn]] void RefuseTable(std::string_view verb, const storage::Place& table, std::string_view need) {
  throw Error(ErrorCode::kDeltaUnsupportedFeature,
              fmt::format("cannot {} the table at {}: it needs {}, which is not supported", verb, table.path(), need));
}

// The features that the metadata's types and properties turn on.
std::vector<std::string> FeaturesInUse(const Metadata& metadata) {
  std::vector<std::string> names;
  if (DataType::Struct(metadata.schema).Contains(TypeId::kTimestampNtz)) names.emplace_back("timestampNtz");
  if (DataType::Struct(metadata.schema).Contains(TypeId::kVariant)) names.emplace_back("variantType");
  for (const Field& column : metadata.schema) {
    const ColumnRule rule = RuleOf(column);
    if (!rule.default_sql.empty()) names.emplace_back("allowColumnDefaults");
    if (!rule.generated_sql.empty()) names.emplace_back("generatedColumns");
    if (rule.identity) names.emplace_back("identityColumns");
  }
  if (!std::ranges::all_of(metadata.schema, &Field::nullable)) names.emplace_back("invariants");
  if (ColumnMappingOf(metadata) != ColumnMapping::kNone) names.emplace_back("columnMapping");
  if (!CheckConstraints(metadata).empty()) names.emplace_back("checkConstraints");
  for (const auto& [property, name] : kFeatureSwitches) {
    if (IsEnabled(metadata, std::string(property))) names.emplace_back(name);
  }
  constexpr std::string_view kFeaturePrefix = "delta.feature.";
  for (const auto& [key, value] : metadata.properties) {
    if (key.starts_with(kFeaturePrefix)) names.push_back(key.substr(kFeaturePrefix.size()));
    if (key == "delta.checkpointPolicy" && value == "v2") names.emplace_back("v2Checkpoint");
  }
  if (Lists(names, "rowTracking")) names.emplace_back("domainMetadata");
  return names;
}

void ListFeature(Protocol& protocol, const Feature& feature) {
  if (!Lists(protocol.writer_features, feature.name)) protocol.writer_features.emplace_back(feature.name);
  if (!feature.binds_readers) return;
  // Of the features that bind readers, only column mapping has a reader version of its own.
  if (feature.legacy_writer != 0 && protocol.reader_version < kReaderWithFeatures) {
    protocol.reader_version = 2;
    return;
  }
  if (protocol.reader_version == 2) protocol.reader_features.emplace_back("columnMapping");
  protocol.reader_version = kReaderWithFeatures;
  if (!Lists(protocol.reader_features, feature.name)) protocol.reader_features.emplace_back(feature.name);
}

void AddFeature(Protocol& protocol, const Feature& feature) {
  if (protocol.writer_version < kWriterWithFeatures) {
    if (feature.legacy_writer != 0) {
      if (feature.binds_readers) protocol.reader_version = std::max(protocol.reader_version, 2);
      protocol.writer_version = std::max(protocol.writer_version, feature.legacy_writer);
      return;
    }
    for (const Feature& implied : kFeatures) {
      if (implied.legacy_writer != 0 && implied.legacy_writer <= protocol.writer_version) {
        ListFeature(protocol, implied);
      }
    }
    protocol.writer_version = kWriterWithFeatures;
  }
  if (!Lists(protocol.writer_features, fmt::format("{}-preview", feature.name))) ListFeature(protocol, feature);
}

}  // namespace

void CheckReadable(const Protocol& protocol, const storage::Place& table) {
  if (protocol.reader_version > kReaderWithFeatures) {
    RefuseTable("read", table, fmt::format("Delta reader version {}", protocol.reader_version));
  }
  for (const std::string& name : protocol.reader_features) {
    if (FindFeature(name) == nullptr) RefuseTable("read", table, "the Delta reader feature " + Quote(name));
  }
}

void CheckWritable(const Protocol& protocol, const storage::Place& table) {
  if (protocol.writer_version > kWriterWithFeatures) {
    RefuseTable("write", table, fmt::format("Delta writer version {}", protocol.writer_version));
  }
  for (const std::string& name : protocol.writer_features) {
    const Feature* feature = FindFeature(name);
    if (feature == nullptr || !feature->writable)
      RefuseTable("write", table, "the Delta writer feature " + Quote(name));
  }
}

void CheckWritable(const Metadata& metadata, const storage::Place& table) {
  CheckWritable(Protocol{.writer_features = FeaturesInUse(metadata)}, table);
}

Protocol RequiredProtocol(Protocol current, const Metadata& metadata) {
  std::vector<const Feature*> features;
  for (const std::string& name : FeaturesInUse(metadata)) {
    if (const Feature* feature = FindFeature(name)) features.push_back(feature);
  }
  // Those that must be listed go first: a legacy version raised before them would list all that it implies.
  std::ranges::stable_sort(features, {}, &Feature::legacy_writer);
  for (const Feature* feature : features) AddFeature(current, *feature);
  return current;
}

void IgnoreMappingWithoutFeature(const Protocol& protocol, Metadata& metadata, const storage::Place& table) {
  const auto mode = metadata.properties.find("delta.columnMapping.mode");
  if (mode == metadata.properties.end() || EqualsIgnoreCase(mode->second, "none")) return;
  // Some writers list the feature only for writers.
  if (protocol.reader_version == 2 || Lists(protocol.reader_features, "columnMapping") ||
      Lists(protocol.writer_features, "columnMapping")) {
    return;
  }
  const auto has_other_name = [](const Field& column) {
    return FieldAnnotations(column).contains(kPhysicalNameKey) && PhysicalName(column) != column.name;
  };
  if (std::ranges::any_of(metadata.schema, has_other_name)) {
    throw Error(ErrorCode::kDeltaInvalidLog,
                fmt::format("the table at {} gives its columns physical names, but its protocol lacks the feature "
                            "`columnMapping`, so its files may have either names",
                            table.path()));
  }
  metadata.properties.erase(mode);
}

Version ProtectedBeforeVersion(const Metadata& metadata) {
  return ParseInteger(PropertyText(metadata.properties, kProtectedBeforeProperty)).value_or(0);
}

bool AllowsDeletionVectors(const Protocol& protocol, const Metadata& metadata) {
  return Lists(protocol.writer_features, "deletionVectors") && IsEnabled(metadata, "delta.enableDeletionVectors");
}

bool AssignsRowIds(const Protocol& protocol) { return Lists(protocol.writer_features, "rowTracking"); }

bool HasInCommitTimestamps(const Protocol& protocol, const Metadata& metadata) {
  return Lists(protocol.writer_features, "inCommitTimestamp") && IsEnabled(metadata, "delta.enableInCommitTimestamps");
}

}  // namespace mlv::delta
