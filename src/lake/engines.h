#pragma once

#include <cstdint>

#include "delta/actions.h"

namespace mlv::lake {

enum class EngineKind : uint8_t { kEmbedded, kSpark };

/// `--engine` sets it, so that it reaches the runs of a server.
inline constexpr const char* kEngineVariable = "MLV_ENGINE";

/// The engine for queries, and for views that name none. Throws kUsage for a bad setting.
EngineKind DefaultEngine();

/// The one that a view's property names, or else the default. Throws kInvalidProperty.
EngineKind EngineOf(const delta::Properties& view);

}  // namespace mlv::lake
