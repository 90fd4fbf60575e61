#pragma once

#include <cstdint>
#include <string>

#include "storage/place.h"

namespace mlv::lake {

/// What the optional file lake.json says.
struct LakeSettings {
  /// Empty for the folder's name.
  std::string name;
  bool allows_automatic_vectors = true;
  /// For how long the ledger keeps the completed runs of target lags.
  int64_t lag_run_days = 30;
};

storage::Place SettingsFile(const storage::Place& root);
/// Throws kInvalidFile.
LakeSettings ReadLakeSettings(const storage::Place& root);

}  // namespace mlv::lake
