#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/place.h"

namespace mlv::lake {

/// What data files are arranged for: to be written quickly, or to be loaded quickly by Power BI.
enum class Layout : uint8_t { kPlain, kDirectLake };

/// Throws kInvalidProperty, which says that the value is that of `setting`.
Layout ParseLayout(std::string_view name, std::string_view setting);
std::string_view LayoutName(Layout layout);

/// What the optional file lake.json says.
struct LakeSettings {
  /// Empty for the folder's name.
  std::string name;
  bool allows_automatic_vectors = true;
  /// For how long the ledger keeps the completed runs of target lags.
  int64_t lag_run_days = 30;
  /// That of the views which name none.
  std::optional<Layout> layout;
};

storage::Place SettingsFile(const storage::Place& root);
/// Throws kInvalidFile.
LakeSettings ReadLakeSettings(const storage::Place& root);

}  // namespace mlv::lake
