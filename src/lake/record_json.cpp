#include "lake/record_json.h"

#include "base/error_code.h"
#include "delta/schema_json.h"
#include "lake/definition.h"

namespace mlv::lake {
namespace {

std::vector<Violations> ViolationsFromJson(const Json& json) {
  std::vector<Violations> violations;
  for (const auto& [name, count] : json.items()) violations.push_back({name, count.get<int64_t>()});
  return violations;
}

Json RuleActionsToJson(const std::vector<RuleAction>& rules) {
  Json json = Json::object();
  for (const RuleAction& rule : rules) json[rule.constraint] = ActionName(rule.action);
  return json;
}

std::vector<RuleAction> RuleActionsFromJson(const Json& json) {
  std::vector<RuleAction> rules;
  for (const auto& [name, action] : json.items()) rules.push_back({name, ActionNamed(action.get<std::string>())});
  return rules;
}

Json StandingToJson(const std::optional<StandingTotals>& standing) {
  if (!standing) return nullptr;
  return {{"rows", standing->rows},
          {"rowsDropped", standing->rows_dropped},
          {"violations", ViolationsToJson(standing->violations)}};
}

std::optional<StandingTotals> StandingFromJson(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return StandingTotals{.rows = NumberAt(json, "rows"),
                        .rows_dropped = NumberAt(json, "rowsDropped"),
                        .violations = ViolationsFromJson(json.at("violations"))};
}

Json ResultToJson(const ViewResult& result) {
  return {{"policy", PolicyName(result.policy.value_or(Policy::kFull))},
          {"reason", result.reason},
          {"message", result.message},
          {"started", result.started_micros},
          {"durationMs", result.duration_ms},
          {"rowsProcessed", result.rows_processed},
          {"rowsDropped", result.rows_dropped},
          {"rowsInserted", result.rows_inserted},
          {"rowsDeleted", result.rows_deleted},
          {"violations", ViolationsToJson(result.violations)},
          {"filesProcessed", result.files_processed},
          {"rules", RuleActionsToJson(result.rules)},
          {"standing", StandingToJson(result.standing)},
          {"warnings", result.WarningsWithoutValues()},
          {"sensitive", result.is_sensitive}};
}

ViewResult ResultFromJson(const Json& json) {
  return {.policy = FindPolicy(TextAt(json, "policy")),
          .reason = TextAt(json, "reason"),
          .started_micros = NumberAt(json, "started"),
          .duration_ms = NumberAt(json, "durationMs"),
          .rows_processed = NumberAt(json, "rowsProcessed"),
          .rows_dropped = NumberAt(json, "rowsDropped"),
          .rows_inserted = NumberAt(json, "rowsInserted"),
          .rows_deleted = NumberAt(json, "rowsDeleted"),
          .violations = ViolationsFromJson(json.at("violations")),
          .files_processed = json.value("filesProcessed", int64_t{0}),
          .rules = RuleActionsFromJson(json.value("rules", Json::object())),
          .standing = StandingFromJson(json.value("standing", Json())),
          .message = TextAt(json, "message"),
          .warnings = json.value("warnings", std::vector<std::string>()),
          .is_sensitive = json.value("sensitive", false)};
}

Json PartialsToJson(const std::vector<StoredPartials>& states) {
  Json list = Json::array();
  for (const StoredPartials& state : states) {
    list.push_back({{"key", state.key}, {"files", StateFilesToJson(state.files)}});
  }
  return list;
}

std::vector<StoredPartials> PartialsFromJson(const Json& list) {
  std::vector<StoredPartials> states;
  for (const Json& json : list) {
    states.push_back({.key = json.value("key", ""), .files = StateFilesFromJson(json.at("files"))});
  }
  return states;
}

Json VersionsToJson(const std::vector<SourceVersion>& versions) {
  Json list = Json::array();
  for (const SourceVersion& source : versions) {
    list.push_back({{"name", NameToJson(source.name)},
                    {"tableId", source.table_id},
                    {"version", source.version},
                    {"schemaHash", source.schema_hash},
                    {"definitionHash", source.definition_hash}});
    if (!source.location.empty()) list.back()["location"] = source.location;
    if (!source.version_hash.empty()) list.back()["versionHash"] = source.version_hash;
  }
  return list;
}

std::vector<SourceVersion> VersionsFromJson(const Json& list) {
  std::vector<SourceVersion> versions;
  for (const Json& source : list) {
    versions.push_back({.name = NameFromJson(source.at("name")),
                        .table_id = TextAt(source, "tableId"),
                        .version = NumberAt(source, "version"),
                        .schema_hash = TextAt(source, "schemaHash"),
                        .definition_hash = TextAt(source, "definitionHash"),
                        .location = source.value("location", std::string()),
                        .version_hash = source.value("versionHash", std::string())});
  }
  return versions;
}

Json HistoryToJson(const History& history) {
  Json json{{"flows", Json::object()}, {"kept", Json::array()}, {"lastBatch", history.last_batch}};
  for (const auto& [name, progress] : history.flows) {
    json["flows"][name] = {{"queryHash", progress.query_hash},
                           {"positions", VersionsToJson(progress.positions)},
                           {"done", progress.is_done}};
    if (progress.version) json["flows"][name]["version"] = *progress.version;
  }
  for (const KeptRows& rows : history.kept)
    json["kept"].push_back({{"name", rows.name},
                            {"schema", delta::SchemaToJson(rows.schema)},
                            {"files", StateFilesToJson(rows.files)},
                            {"truncates", rows.has_truncates}});
  return json;
}

History HistoryFromJson(const Json& json) {
  History history{.last_batch = NumberAt(json, "lastBatch")};
  for (const auto& [name, progress] : json.at("flows").items()) {
    history.flows[name] = {.query_hash = TextAt(progress, "queryHash"),
                           .positions = VersionsFromJson(progress.at("positions")),
                           .is_done = progress.at("done").get<bool>()};
    if (progress.contains("version")) history.flows[name].version = TextAt(progress, "version");
  }
  for (const Json& rows : json.at("kept")) {
    history.kept.push_back({.name = TextAt(rows, "name"),
                            .schema = delta::SchemaFromJson(TextAt(rows, "schema")),
                            .files = StateFilesFromJson(rows.at("files")),
                            .has_truncates = rows.at("truncates").get<bool>()});
  }
  return history;
}

Record RecordFromJson(const Json& json) {
  Record record{.run_id = TextAt(json, "runId"),
                .engine = TextAt(json, "engine"),
                .engine_version = TextAt(json, "engineVersion"),
                .definition_hash = TextAt(json, "definitionHash"),
                .clock_micros = NumberAt(json, "clock"),
                .sources = VersionsFromJson(json.at("sources")),
                .partials = PartialsFromJson(json.at("states")),
                .base_version = NumberAt(json, "baseVersion"),
                .schema_hash = TextAt(json, "schemaHash"),
                .files_hash = TextAt(json, "filesHash"),
                .result = ResultFromJson(json.at("metrics"))};
  if (json.contains("validUntil")) record.valid_until_micros = NumberAt(json, "validUntil");
  record.has_erased_inputs = json.contains("erased");
  if (json.contains("formerSources")) json.at("formerSources").get_to(record.former_sources);
  if (json.contains("rejects")) record.rejects = StateFilesFromJson(json.at("rejects"));
  if (json.contains("taken")) record.ingested[""] = IngestedFromJson(json.at("taken"));
  const Json slots = json.value("slots", Json::object());
  for (const auto& [slot, taken] : slots.items()) record.ingested[slot] = IngestedFromJson(taken);
  if (json.contains("history")) record.history = HistoryFromJson(json.at("history"));
  return record;
}

}  // namespace

Json ErrorToJson(const Error& error) {
  return {{"code", ErrorCodeName(error.code())}, {"message", error.MessageWithoutValues()}};
}

Error ErrorFromJson(const Json& json) {
  return ErrorWithoutValues(FindErrorCode(TextAt(json, "code")).value_or(ErrorCode::kExecution),
                            TextAt(json, "message"));
}

Json StepResultToJson(const ViewResult& step) {
  Json json = ResultToJson(step);
  json.update({{"name", NameToJson(step.name)}, {"isTask", step.is_task}, {"status", StatusName(step.status)}});
  if (!step.policy) json["policy"] = "";
  if (step.error) json["error"] = ErrorToJson(*step.error);
  return json;
}

ViewResult StepResultFromJson(const Json& json) {
  ViewResult step = ResultFromJson(json);
  step.name = NameFromJson(json.at("name"));
  step.is_task = json.at("isTask").get<bool>();
  step.status = FindStatus(TextAt(json, "status")).value_or(Status::kFailed);
  if (json.contains("error")) step.error = ErrorFromJson(json.at("error"));
  return step;
}

Json StateFilesToJson(const std::vector<StateFile>& files) {
  Json list = Json::array();
  for (const StateFile& file : files) {
    list.push_back({{"name", file.name}, {"size", file.size}, {"rows", file.rows}});
    if (!file.statistics.empty()) list.back()["stats"] = file.statistics;
    if (const auto& vector = file.deleted) {
      list.back()["deleted"] = {{"file", vector->path_or_inline},
                                {"offset", vector->offset.value_or(1)},
                                {"size", vector->size_in_bytes},
                                {"rows", vector->cardinality}};
    }
  }
  return list;
}

std::vector<StateFile> StateFilesFromJson(const Json& list) {
  std::vector<StateFile> files;
  for (const Json& file : list) {
    files.push_back({.name = TextAt(file, "name"),
                     .size = NumberAt(file, "size"),
                     .rows = NumberAt(file, "rows"),
                     .statistics = file.value("stats", "")});
    if (const auto vector = file.find("deleted"); vector != file.end()) {
      files.back().deleted = delta::DeletionVector{.storage_type = "u",
                                                   .path_or_inline = TextAt(*vector, "file"),
                                                   .offset = NumberAt(*vector, "offset"),
                                                   .size_in_bytes = NumberAt(*vector, "size"),
                                                   .cardinality = NumberAt(*vector, "rows")};
    }
  }
  return files;
}

Json IngestedToJson(const IngestedRows& ingested) {
  Json json{{"schema", delta::SchemaToJson(ingested.schema)},
            {"files", StateFilesToJson(ingested.files)},
            {"list", ingested.list},
            {"habits", ingested.conventions}};
  if (!ingested.location.empty()) json.update({{"location", ingested.location}, {"fileFormat", ingested.format}});
  if (ingested.flow) json["flow"] = *ingested.flow;
  return json;
}

IngestedRows IngestedFromJson(const Json& json) {
  return {.schema = delta::SchemaFromJson(TextAt(json, "schema")),
          .files = StateFilesFromJson(json.at("files")),
          .list = TextAt(json, "list"),
          .conventions = TextAt(json, "habits"),
          .location = json.value("location", ""),
          .format = json.value("fileFormat", ""),
          .flow = json.contains("flow") ? std::optional(TextAt(json, "flow")) : std::nullopt};
}

std::string EncodeRecord(const Record& record) {
  Json json{{"format", kFormatVersion},
            {"runId", record.run_id},
            {"engine", record.engine},
            {"engineVersion", record.engine_version},
            {"definitionHash", record.definition_hash},
            {"clock", record.clock_micros},
            {"sources", VersionsToJson(record.sources)},
            {"states", PartialsToJson(record.partials)},
            {"baseVersion", record.base_version},
            {"schemaHash", record.schema_hash},
            {"filesHash", record.files_hash},
            {"metrics", ResultToJson(record.result)}};
  if (record.valid_until_micros) json["validUntil"] = *record.valid_until_micros;
  if (record.has_erased_inputs) json["erased"] = true;
  if (!record.former_sources.empty()) json["formerSources"] = record.former_sources;
  if (record.rejects) json["rejects"] = StateFilesToJson(*record.rejects);
  for (const auto& [slot, taken] : record.ingested)
    (slot.empty() ? json["taken"] : json["slots"][slot]) = IngestedToJson(taken);
  if (record.history) json["history"] = HistoryToJson(*record.history);
  return Dump(json);
}

std::optional<Record> DecodeRecord(std::string_view text) {
  try {
    return Decode(text, "a record", [](const Json& json) {
      return NumberAt(json, "format") == kFormatVersion ? std::optional(RecordFromJson(json)) : std::nullopt;
    });
  } catch (const Error&) {
    return std::nullopt;
  }
}

Json ViolationsToJson(const std::vector<Violations>& violations) {
  Json json = Json::object();
  for (const Violations& entry : violations) json[entry.constraint] = entry.count;
  return json;
}

std::string EncodeViolations(const std::vector<Violations>& violations) { return Dump(ViolationsToJson(violations)); }

std::vector<Violations> DecodeViolations(std::string_view text, std::string_view origin) {
  return Decode(text, origin, ViolationsFromJson);
}

std::string EncodeRuleActions(const std::vector<RuleAction>& rules) { return Dump(RuleActionsToJson(rules)); }

std::vector<RuleAction> DecodeRuleActions(std::string_view text, std::string_view origin) {
  return Decode(text, origin, RuleActionsFromJson);
}

}  // namespace mlv::lake
