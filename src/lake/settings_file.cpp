#include "lake/settings_file.h"

#include <fmt/format.h>

#include "lake/layout.h"
#include "lake/name_json.h"

namespace mlv::lake {

storage::Place SettingsFile(const storage::Place& root) { return StateFolder(root).Child("lake.json"); }

LakeSettings ReadLakeSettings(const storage::Place& root) {
  constexpr int64_t kMostDays = 36'500;
  const storage::Place file = SettingsFile(root);
  LakeSettings settings = Decode(file.Read().value_or("{}"), file.path(), [](const Json& json) {
    const LakeSettings usual;
    return LakeSettings{.name = json.value("name", usual.name),
                        .allows_automatic_vectors = json.value("deletionVectors", usual.allows_automatic_vectors),
                        .lag_run_days = json.value("lagRunDays", usual.lag_run_days)};
  });
  if (settings.lag_run_days >= 1 && settings.lag_run_days <= kMostDays) return settings;
  throw Error(ErrorCode::kInvalidFile, fmt::format("lagRunDays in {} must be from 1 to {}", file.path(), kMostDays));
}

}  // namespace mlv::lake
