#include "base/base64.h"
#include "base/json.h"
#include "base/value_text.h"
#include "sql/parser.h"
#include "statements/context.h"

namespace mlv::statements {
namespace {

Json SettingsToJson(const plan::Settings& settings) {
  return {{"ansi", settings.ansi}, {"timeZone", settings.time_zone}};
}

plan::Settings SettingsFromJson(const Json& json) {
  return {.ansi = json.at("ansi").get<bool>(), .time_zone = TextAt(json, "timeZone")};
}

Json TemporaryViewToJson(const TemporaryView& view) {
  return {{"query", view.query.query},
          {"queryColumns", view.query.query_columns},
          {"columns", view.query.columns},
          {"schema", view.query.default_schema},
          {"settings", SettingsToJson(view.query.settings)},
          {"sees", view.sees}};
}

TemporaryView TemporaryViewFromJson(const std::string& name, const Json& json) {
  TemporaryView view;
  view.query.name = {name};
  view.query.query = TextAt(json, "query");
  json.at("queryColumns").get_to(view.query.query_columns);
  json.at("columns").get_to(view.query.columns);
  view.query.default_schema = TextAt(json, "schema");
  view.query.settings = SettingsFromJson(json.at("settings"));
  json.at("sees").get_to(view.sees);
  return view;
}

DataType TypeOfVariablePart(const DataType& type, size_t index) {
  if (type.Is(TypeId::kMap)) return DataType::Struct(type.fields());
  return type.fields().at(type.Is(TypeId::kArray) ? 0 : index).type;
}

/// Writes a value that is not nested as a string, which parses back to the same value given its type.
Json VariableToJson(const Value& value, const DataType& type) {
  if (value.is_null()) return nullptr;
  if (!type.IsNested()) return type.HoldsBytes() ? WriteBase64(value.text()) : FormatValue(value, type);
  Json items = Json::array();
  for (const Value& item : value.items()) items.push_back(VariableToJson(item, TypeOfVariablePart(type, items.size())));
  return items;
}

Value VariableFromJson(const Json& json, const DataType& type) {
  if (json.is_null()) return {};
  if (type.HoldsBytes()) return Value(ReadBase64(json.get<std::string>()).value_or(""));
  if (!type.IsNested()) return ParseValue(json.get<std::string>(), type).value_or(Value());
  Value::Items items;
  for (const Json& item : json) items.push_back(VariableFromJson(item, TypeOfVariablePart(type, items.size())));
  return Value(std::move(items));
}

}  // namespace

std::string Session::Save() const {
  Json views = Json::object();
  for (const auto& [name, view] : state_->temporary_views) views[name] = TemporaryViewToJson(view);
  Json variables = Json::object();
  for (const auto& [name, variable] : state_->variables)
    variables[name] = {{"type", variable.type.ToSql()}, {"value", VariableToJson(variable.value, variable.type)}};
  return Dump({{"schema", state_->schema},
               {"settings", SettingsToJson(state_->settings)},
               {"otherSettings", state_->other_settings},
               {"postponedDrop", state_->postponed_drop ? Json(state_->postponed_drop->Parts()) : Json()},
               {"views", views},
               {"variables", variables}});
}

void Session::Restore(std::string_view saved) {
  SessionState fresh;
  fresh.lake = state_->lake;
  fresh.access = state_->access;
  fresh.schemas = state_->schemas;
  fresh.refreshes_unchanged_views = state_->refreshes_unchanged_views;
  *state_ = std::move(fresh);
  if (saved.empty()) return;
  Decode(saved, "the session", [&](const Json& json) {
    state_->schema = TextAt(json, "schema");
    state_->settings = SettingsFromJson(json.at("settings"));
    if (const std::vector<std::string> parts = StringsAt(json, {"postponedDrop"}); !parts.empty())
      state_->postponed_drop = {.schema = parts.at(0), .name = parts.at(1)};
    json.at("otherSettings").get_to(state_->other_settings);
    for (const auto& [name, view] : json.at("views").items())
      state_->temporary_views[name] = TemporaryViewFromJson(name, view);
    for (const auto& [name, variable] : json.at("variables").items()) {
      const DataType type = sql::ParseDataType(TextAt(variable, "type"));
      state_->variables[name] = {.type = type, .value = VariableFromJson(variable.at("value"), type)};
    }
  });
}

}  // namespace mlv::statements
