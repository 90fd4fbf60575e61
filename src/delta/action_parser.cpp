#include <fmt/format.h>
#include <simdjson.h>

#include <type_traits>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/action_json.h"
#include "delta/schema_string.h"

namespace mlv::delta {
namespace {

// A JSON object, in which a null counts as absent. A value of the wrong type throws simdjson_error.
class LogObject {
 public:
  explicit LogObject(simdjson::dom::element element) : object_(element.get_object().value()) {}

  template <typename T = simdjson::dom::element>
  std::optional<T> Find(std::string_view key) const {
    simdjson::dom::element element;
    if (object_[key].get(element) != simdjson::SUCCESS || element.is_null()) return std::nullopt;
    if constexpr (std::is_same_v<T, simdjson::dom::element>) {
      return element;
    } else {
      return element.get<T>().value();
    }
  }

  /// Like Find, but a value of the wrong type counts as absent. The protocol lets a writer put anything in commitInfo.
  template <typename T>
  std::optional<T> FindIfTyped(std::string_view key) const {
    T value{};
    if (object_[key].get(value) != simdjson::SUCCESS) return std::nullopt;
    return value;
  }

  template <typename T>
  T Require(std::string_view key) const {
    if (const auto value = Find<T>(key)) return *value;
    throw Error(ErrorCode::kDeltaInvalidLog, fmt::format("an action lacks its {}", Quote(key)));
  }

  std::string RequireText(std::string_view key) const { return std::string(Require<std::string_view>(key)); }
  std::string Text(std::string_view key) const { return std::string(Find<std::string_view>(key).value_or("")); }

  std::vector<std::string> Texts(std::string_view key) const {
    std::vector<std::string> texts;
    if (const auto array = Find<simdjson::dom::array>(key)) {
      for (const auto item : *array) texts.emplace_back(item.get_string().value());
    }
    return texts;
  }

  Properties Map(std::string_view key) const {
    Properties properties;
    if (const auto object = FindIfTyped<simdjson::dom::object>(key)) {
      for (const auto [name, value] : *object) {
        if (!value.is_null()) properties.emplace(name, AsText(value));
      }
    }
    return properties;
  }

  std::optional<PartitionValues> Partition() const {
    const auto object = Find<simdjson::dom::object>("partitionValues");
    if (!object) return std::nullopt;
    PartitionValues values;
    for (const auto [name, value] : *object) {
      values.emplace(name, value.is_null() ? std::nullopt : std::optional(AsText(value)));
    }
    return values;
  }

 private:
  static std::string AsText(simdjson::dom::element value) {
    return value.is_string() ? std::string(value.get_string().value()) : simdjson::minify(value);
  }

  simdjson::dom::object object_;
};

std::optional<DeletionVector> ParseDeletionVector(const LogObject& file) {
  const auto element = file.Find("deletionVector");
  if (!element) return std::nullopt;
  const LogObject object(*element);
  return DeletionVector{.storage_type = object.RequireText("storageType"),
                        .path_or_inline = object.RequireText("pathOrInlineDv"),
                        .offset = object.Find<int64_t>("offset"),
                        .size_in_bytes = object.Require<int64_t>("sizeInBytes"),
                        .cardinality = object.Require<int64_t>("cardinality")};
}

AddFile ParseAdd(const LogObject& object) {
  return {.path = object.RequireText("path"),
          .partition_values = object.Partition().value_or(PartitionValues()),
          .size = object.Require<int64_t>("size"),
          .modification_time = object.Find<int64_t>("modificationTime").value_or(0),
          .data_change = object.Find<bool>("dataChange").value_or(true),
          .stats = object.Text("stats"),
          .tags = object.Map("tags"),
          .deletion_vector = ParseDeletionVector(object),
          .base_row_id = object.Find<int64_t>("baseRowId"),
          .row_commit_version = object.Find<int64_t>("defaultRowCommitVersion"),
          .clustering_provider = object.Text("clusteringProvider")};
}

RemoveFile ParseRemove(const LogObject& object) {
  return {.path = object.RequireText("path"),
          .deletion_timestamp = object.Find<int64_t>("deletionTimestamp").value_or(0),
          .data_change = object.Find<bool>("dataChange").value_or(true),
          .partition_values = object.Partition(),
          .size = object.Find<int64_t>("size"),
          .deletion_vector = ParseDeletionVector(object),
          .tags = object.Map("tags")};
}

Metadata ParseMetadata(const LogObject& object) {
  // Early versions of Delta could commit a table before its schema was known.
  const std::string schema = object.Text("schemaString");
  return {.id = object.RequireText("id"),
          .name = object.Text("name"),
          .description = object.Text("description"),
          .schema = schema.empty() ? Schema() : ReadSchemaString(schema),
          .partition_columns = object.Texts("partitionColumns"),
          .properties = object.Map("configuration"),
          .created_time = object.Find<int64_t>("createdTime")};
}

Protocol ParseProtocol(const LogObject& object) {
  return {.reader_version = static_cast<int>(object.Require<int64_t>("minReaderVersion")),
          .writer_version = static_cast<int>(object.Require<int64_t>("minWriterVersion")),
          .reader_features = object.Texts("readerFeatures"),
          .writer_features = object.Texts("writerFeatures")};
}

CommitInfo ParseCommitInfo(const LogObject& object) {
  const auto text = [&](std::string_view key) {
    return std::string(object.FindIfTyped<std::string_view>(key).value_or(""));
  };
  return {.timestamp = object.FindIfTyped<int64_t>("timestamp"),
          .in_commit_timestamp = object.FindIfTyped<int64_t>("inCommitTimestamp"),
          .operation = text("operation"),
          .parameters = object.Map("operationParameters"),
          .metrics = object.Map("operationMetrics"),
          .engine = text("engineInfo"),
          .transaction_id = text("txnId"),
          .read_version = object.FindIfTyped<int64_t>("readVersion"),
          .is_blind_append = object.FindIfTyped<bool>("isBlindAppend")};
}

// The protocol has readers ignore actions that they do not know.
void ParseAction(std::string_view kind, const LogObject& object, LogFileContent& content) {
  Actions& actions = content.actions;
  if (kind == "add") {
    actions.adds.push_back(ParseAdd(object));
  } else if (kind == "remove") {
    actions.removes.push_back(ParseRemove(object));
  } else if (kind == "commitInfo") {
    actions.info = ParseCommitInfo(object);
  } else if (kind == "metaData") {
    actions.metadata = ParseMetadata(object);
  } else if (kind == "protocol") {
    actions.protocol = ParseProtocol(object);
  } else if (kind == "txn") {
    actions.transactions.push_back({.app_id = object.RequireText("appId"),
                                    .version = object.Require<int64_t>("version"),
                                    .last_updated = object.Find<int64_t>("lastUpdated")});
  } else if (kind == "domainMetadata") {
    actions.domains.push_back({.domain = object.RequireText("domain"),
                               .configuration = object.Text("configuration"),
                               .removed = object.Find<bool>("removed").value_or(false)});
  } else if (kind == "cdc") {
    actions.change_files.push_back({.path = object.RequireText("path"),
                                    .partition_values = object.Partition().value_or(PartitionValues()),
                                    .size = object.Require<int64_t>("size")});
  } else if (kind == "sidecar") {
    content.sidecars.push_back(object.RequireText("path"));
  }
}

// `line` must be followed by simdjson's padding.
void ParseLine(simdjson::dom::parser& parser, std::string_view line, LogFileContent& content) {
  try {
    const simdjson::dom::object object = parser.parse(line.data(), line.size(), false).get_object().value();
    for (const auto [kind, action] : object) {
      if (action.is_object()) {
        ParseAction(kind, LogObject(action), content);
      } else if (!action.is_null() && (kind == "add" || kind == "remove")) {
        throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
      }
    }
  } catch (const simdjson::simdjson_error& error) {
    throw Error(ErrorCode::kDeltaInvalidLog, error.error() == simdjson::INCORRECT_TYPE ? "a field has the wrong type"
                                                                                       : "the entry is not valid JSON");
  }
}

}  // namespace

LogFileContent ParseActions(std::string text, std::string_view origin) {
  const size_t size = text.size();
  text.resize(size + simdjson::SIMDJSON_PADDING);
  simdjson::dom::parser parser;
  LogFileContent content;
  size_t number = 0;
  for (const std::string_view line : Split(std::string_view(text).substr(0, size), '\n')) {
    ++number;
    try {
      if (line.find_first_not_of(" \t\r") != std::string_view::npos) ParseLine(parser, line, content);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("{}, in line {} of {}", error.message(), number, origin));
    }
  }
  return content;
}

}  // namespace mlv::delta
