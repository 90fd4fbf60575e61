#include "lake/settings_file.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "lake/layout.h"

namespace mlv::lake {

std::string_view LayoutName(Layout layout) { return layout == Layout::kDirectLake ? "directLake" : "plain"; }

Layout ParseLayout(std::string_view name, std::string_view setting) {
  for (const Layout layout : {Layout::kPlain, Layout::kDirectLake}) {
    if (EqualsIgnoreCase(name, LayoutName(layout))) return layout;
  }
  throw Error(ErrorCode::kInvalidProperty,
              fmt::format("{} must be directLake or plain, not {}", setting, QuoteString(name)));
}

storage::Place SettingsFile(const storage::Place& root) { return StateFolder(root).Child("lake.json"); }

LakeSettings ReadLakeSettings(const storage::Place& root) {
  constexpr int64_t kMostDays = 36'500;
  const storage::Place file = SettingsFile(root);
  LakeSettings settings = Decode(file.Read().value_or("{}"), file.path(), [&](const Json& json) {
    const LakeSettings usual;
    return LakeSettings{
        .name = json.value("name", usual.name),
        .allows_automatic_vectors = json.value("deletionVectors", usual.allows_automatic_vectors),
        .lag_run_days = json.value("lagRunDays", usual.lag_run_days),
        .layout = json.contains("layout")
                      ? std::optional(ParseLayout(json.at("layout").get<std::string>(), "layout in " + file.path()))
                      : std::nullopt};
  });
  if (settings.lag_run_days >= 1 && settings.lag_run_days <= kMostDays) return settings;
  throw Error(ErrorCode::kInvalidFile, fmt::format("lagRunDays in {} must be from 1 to {}", file.path(), kMostDays));
}

}  // namespace mlv::lake
