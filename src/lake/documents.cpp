#include "lake/documents.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "lake/name_json.h"

namespace mlv::lake {
namespace {

using Strings = std::vector<std::string>;

void AddContractAndHistory(const Definition& definition, Json& json) {
  for (const DeclaredColumn& column : definition.declared_columns) {
    Json& entry = json["declaredColumns"].emplace_back(
        Json{{"name", column.name}, {"type", column.type}, {"nullable", column.nullable}});
    if (!column.generated.empty()) entry["generated"] = column.generated;
    if (!column.default_value.empty()) entry["default"] = column.default_value;
  }
  if (const auto& freeze = definition.freeze) {
    json["frozen"] = {{"condition", freeze->condition}};
    if (freeze->flow) json["frozen"]["replacingFlow"] = *freeze->flow;
  }
  if (definition.is_streaming) json["streaming"] = true;
  if (!definition.partition_columns.empty()) json["partitionedBy"] = definition.partition_columns;
  for (const Flow& flow : definition.flows) {
    json["flows"].push_back({{"name", flow.name},
                             {"autoCdc", flow.is_auto_cdc},
                             {"once", flow.is_once},
                             {"body", flow.body},
                             {"defaultSchema", flow.default_schema},
                             {"ansi", flow.settings.ansi},
                             {"timeZone", flow.settings.time_zone}});
  }
}

plan::Settings SettingsFromJson(const Json& json) {
  return {.ansi = json.at("ansi").get<bool>(), .time_zone = TextAt(json, "timeZone")};
}

void ReadContractAndHistory(const Json& json, Definition& definition) {
  for (const Json& column : json.value("declaredColumns", Json::array())) {
    definition.declared_columns.push_back({.name = TextAt(column, "name"),
                                           .type = TextAt(column, "type"),
                                           .nullable = column.at("nullable").get<bool>(),
                                           .generated = column.value("generated", ""),
                                           .default_value = column.value("default", "")});
  }
  if (const auto frozen = json.find("frozen"); frozen != json.end()) {
    Freeze& freeze = definition.freeze.emplace(TextAt(*frozen, "condition"));
    if (frozen->contains("replacingFlow")) freeze.flow = TextAt(*frozen, "replacingFlow");
  }
  definition.is_streaming = json.value("streaming", false);
  definition.partition_columns = json.value("partitionedBy", Strings{});
  for (const Json& flow : json.value("flows", Json::array())) {
    definition.flows.push_back({.name = TextAt(flow, "name"),
                                .is_auto_cdc = flow.at("autoCdc").get<bool>(),
                                .is_once = flow.at("once").get<bool>(),
                                .body = TextAt(flow, "body"),
                                .default_schema = TextAt(flow, "defaultSchema"),
                                .settings = SettingsFromJson(flow)});
  }
}

Json DefinitionToJson(const Definition& definition) {
  Json json{
      {"query", definition.query},        {"defaultSchema", definition.default_schema}, {"lake", definition.lake_name},
      {"ansi", definition.settings.ansi}, {"timeZone", definition.settings.time_zone},  {"sources", Json::array()}};
  for (const ObjectName& source : definition.sources) json["sources"].push_back(NameToJson(source));
  for (const Constraint& constraint : definition.constraints) {
    json["constraints"].push_back(
        {{"name", constraint.name}, {"rule", constraint.rule}, {"onMismatch", ActionName(constraint.action)}});
  }
  for (const UniqueHint& hint : definition.hints) {
    json["hints"].push_back({{"name", hint.name}, {"unique", hint.columns}});
  }
  if (!definition.cluster_by.empty()) json["clusterBy"] = definition.cluster_by;
  if (const auto& files = definition.files)
    json["files"] = {{"location", files->location}, {"options", files->options}};
  if (definition.is_spark_only) json["sparkOnly"] = true;
  if (!definition.python_functions.empty()) json["python"] = definition.python_functions;
  if (!definition.column_comments.empty()) json["columnComments"] = definition.column_comments;
  if (!definition.query_columns.empty()) json["queryColumns"] = definition.query_columns;
  if (!definition.columns.empty()) json["columns"] = definition.columns;
  if (!definition.folders.empty()) json["folders"] = definition.folders;
  AddContractAndHistory(definition, json);
  return json;
}

Definition DefinitionFromJson(const Json& json) {
  Definition definition{.query = TextAt(json, "query"),
                        .default_schema = TextAt(json, "defaultSchema"),
                        .lake_name = TextAt(json, "lake"),
                        .settings = SettingsFromJson(json),
                        .folders = json.value("folders", Strings{}),
                        .cluster_by = json.value("clusterBy", Strings{}),
                        .is_spark_only = json.value("sparkOnly", false),
                        .python_functions = json.value("python", ""),
                        .column_comments = json.value("columnComments", std::map<std::string, std::string>()),
                        .query_columns = json.value("queryColumns", Strings{}),
                        .columns = json.value("columns", Strings{})};
  for (const Json& source : json.at("sources")) definition.sources.push_back(NameFromJson(source));
  for (const Json& constraint : json.value("constraints", Json::array())) {
    definition.constraints.push_back({.name = TextAt(constraint, "name"),
                                      .rule = constraint.contains("check")
                                                  ? "CHECK (" + TextAt(constraint, "check") + ")"
                                                  : TextAt(constraint, "rule"),
                                      .action = ActionNamed(TextAt(constraint, "onMismatch"))});
  }
  for (const Json& hint : json.value("hints", Json::array())) {
    definition.hints.push_back({.name = TextAt(hint, "name"), .columns = hint.at("unique").get<Strings>()});
  }
  if (const auto files = json.find("files"); files != json.end()) {
    definition.files = {.location = TextAt(*files, "location"),
                        .options = files->at("options").get<std::map<std::string, std::string>>()};
  }
  ReadContractAndHistory(json, definition);
  return definition;
}

}  // namespace

std::string EncodeDefinition(const Definition& definition) { return Dump(DefinitionToJson(definition)); }

Definition DecodeDefinition(std::string_view text, std::string_view origin) {
  return Decode(text, origin, DefinitionFromJson);
}

std::string EncodePlainView(const PlainView& view) {
  return Dump({{"format", kFormatVersion},
               {"definition", DefinitionToJson(view.definition)},
               {"comment", view.comment},
               {"properties", view.properties}});
}

PlainView DecodePlainView(std::string_view text, std::string_view origin) {
  return Decode(text, origin, [&](const Json& json) {
    RefuseNewerFormat(NumberAt(json, "format"), origin);
    return PlainView{.definition = DefinitionFromJson(json.at("definition")),
                     .comment = TextAt(json, "comment"),
                     .properties = json.at("properties").get<delta::Properties>()};
  });
}

std::string EncodeColumnComment(std::string_view comment) { return Dump({{"comment", comment}}); }

std::optional<std::string> DecodeColumnComment(std::string_view metadata) {
  const Json json = Json::parse(metadata, nullptr, false);
  const Json& comment = JsonAt(json, {"comment"});
  return comment.is_string() ? std::optional(comment.get<std::string>()) : std::nullopt;
}

void RefuseNewerFormat(int64_t format, std::string_view origin, int64_t newest) {
  if (format <= newest) return;
  throw Error({.code = ErrorCode::kNewerFormat,
               .message = fmt::format("{} has format {}, and this version of LakeViews knows formats up to {}", origin,
                                      format, newest),
               .hint = "Upgrade LakeViews."});
}

}  // namespace mlv::lake
