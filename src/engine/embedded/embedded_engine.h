#pragma once

#include <memory>

#include "duck/fwd.h"
#include "engine/engine.h"

namespace mlv::engine {

/// Runs plans on DuckDB, in this process. The database must outlive the engine.
std::unique_ptr<Engine> MakeEmbeddedEngine(duck::Database& database);

}  // namespace mlv::engine
