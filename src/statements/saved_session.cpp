#include "base/json.h"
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

}  // namespace

std::string Session::Save() const {
  const SessionState fresh;
  if (state_->schema == fresh.schema && state_->AllSettings() == fresh.AllSettings() && state_->temporary_views.empty())
    return {};
  Json views = Json::object();
  for (const auto& [name, view] : state_->temporary_views) views[name] = TemporaryViewToJson(view);
  return Dump({{"schema", state_->schema},
               {"settings", SettingsToJson(state_->settings)},
               {"otherSettings", state_->other_settings},
               {"views", views}});
}

void Session::Restore(std::string_view saved) {
  *state_ = {.lake = state_->lake, .access = state_->access};
  if (saved.empty()) return;
  Decode(saved, "the session", [&](const Json& json) {
    state_->schema = TextAt(json, "schema");
    state_->settings = SettingsFromJson(json.at("settings"));
    json.at("otherSettings").get_to(state_->other_settings);
    for (const auto& [name, view] : json.at("views").items())
      state_->temporary_views[name] = TemporaryViewFromJson(name, view);
  });
}

}  // namespace mlv::statements
