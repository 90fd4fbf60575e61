#pragma once

#include <cstdint>

#include "delta/actions.h"

namespace mlv::refresh {

/// Which kind of refresh the user asks for.
enum class Mode : uint8_t {
  kAutomatic,
  kFull,             // Rebuilds, even if nothing changed.
  kIncrementalOnly,  // Fails with kNotIncremental where a rebuild is needed.
};

/// Returns the mode that a view's property mlv.refresh asks for. Throws kInvalidProperty for an unknown value.
Mode ModeOf(const delta::Properties& view);

}  // namespace mlv::refresh
