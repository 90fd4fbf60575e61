#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/place.h"

namespace mlv::lake {

/// What data files are arranged for: to be written quickly, or to be loaded quickly by Power BI.
enum class Layout : uint8_t { kPlain, kDirectLake };

/// Throws kInvalidProperty for an unknown layout. `setting` names the property or key in that message.
Layout ParseLayout(std::string_view name, std::string_view setting);
std::string_view LayoutName(Layout layout);

/// The content of the optional file lake.json.
struct LakeSettings {
  /// The lake's name. If it is empty, the folder's name is used.
  std::string name;
  bool allows_automatic_vectors = true;
  /// How many days the ledger keeps the completed runs of target lags.
  int64_t lag_run_days = 30;
  /// The layout of the views that name none.
  std::optional<Layout> layout;
};

storage::Place SettingsFile(const storage::Place& root);
/// Throws kInvalidFile.
LakeSettings ReadLakeSettings(const storage::Place& root);

}  // namespace mlv::lake
