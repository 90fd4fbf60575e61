#include "lake/documents.h"

#include <fmt/format.h>

#include "base/error.h"
#include "lake/name_json.h"

namespace mlv::lake {
namespace {

using Strings = std::vector<std::string>;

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
  return json;
}

Definition DefinitionFromJson(const Json& json) {
  Definition definition{
      .query = TextAt(json, "query"),
      .default_schema = TextAt(json, "defaultSchema"),
      .lake_name = TextAt(json, "lake"),
      .settings = plan::Settings{.ansi = json.at("ansi").get<bool>(), .time_zone = TextAt(json, "timeZone")},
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

std::string EncodeLakeName(std::string_view name) { return Dump({{"name", name}}); }

std::string DecodeLakeName(std::string_view text, std::string_view origin) {
  return Decode(text, origin, [](const Json& json) { return json.value("name", std::string()); });
}

bool DecodeAllowsVectors(std::string_view text, std::string_view origin) {
  return Decode(text, origin, [](const Json& json) { return json.value("deletionVectors", true); });
}

int64_t DecodeLagRunDays(std::string_view text, std::string_view origin) {
  constexpr int64_t kDefaultDays = 30;
  constexpr int64_t kMostDays = 36'500;
  const int64_t days = Decode(text, origin, [&](const Json& json) { return json.value("lagRunDays", kDefaultDays); });
  if (days >= 1 && days <= kMostDays) return days;
  throw Error(ErrorCode::kInvalidFile, fmt::format("lagRunDays in {} must be from 1 to {}", origin, kMostDays));
}

std::string EncodeColumnComment(std::string_view comment) { return Dump({{"comment", comment}}); }

std::optional<std::string> DecodeColumnComment(std::string_view metadata) {
  const Json json = Json::parse(metadata, nullptr, false);
  const auto comment = json.find("comment");
  if (comment == json.end() || !comment->is_string()) return std::nullopt;
  return comment->get<std::string>();
}

void RefuseNewerFormat(int64_t format, std::string_view origin) {
  if (format <= kFormatVersion) return;
  throw Error({.code = ErrorCode::kNewerFormat,
               .message = fmt::format("{} has format {}, and this version of LakeViews knows formats up to {}", origin,
                                      format, kFormatVersion),
               .hint = "Upgrade LakeViews."});
}

}  // namespace mlv::lake
