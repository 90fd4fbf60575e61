#pragma once

#include <cstdint>

#include "delta/actions.h"

namespace mlv::lake {

enum class EngineKind : uint8_t { kEmbedded, kSpark };

/// The option `--engine` sets this environment variable, so that the choice also reaches a server's runs.
inline constexpr const char* kEngineVariable = "MLV_ENGINE";

/// Returns the engine for queries, and for views that name none. Throws kUsage for a bad setting.
EngineKind DefaultEngine();

/// Returns the engine that a view's property names, or else the default. Throws kInvalidProperty.
EngineKind EngineOf(const delta::Properties& view);

}  // namespace mlv::lake
