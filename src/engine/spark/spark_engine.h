#pragma once

#include <memory>
#include <string>

#include "duck/fwd.h"
#include "engine/engine.h"
#include "engine/spark/tables.h"

namespace mlv::engine::spark {

/// The environment variables that configure Spark. The command's options set them too, so that they reach a server's
/// runs.
inline constexpr const char* kAddressVariable = "MLV_SPARK";
inline constexpr const char* kAllowPythonVariable = "MLV_ALLOW_PYTHON";

bool IsPythonAllowed();

/// One connection to Spark, which is made when there is first work for it. Safe to share between threads.
class Cluster {
 public:
  /// Results are kept below `scratch`, which Spark's workers must be able to write. `embedded` reads small ones back.
  Cluster(storage::Place scratch, duck::Database& database, Engine& embedded);
  ~Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  /// Returns the engine for these settings. Spark has one ANSI mode and time zone for a whole query, so all calls in a
  /// plan that the engine runs must have the same settings.
  Engine& EngineFor(const plan::Settings& settings);
  /// Returns the columns that Spark infers for a query text.
  Schema Describe(const QueryText& text, const plan::Settings& settings);

 private:
  class Session;
  class SparkEngine;
  std::unique_ptr<Session> session_;
};

}  // namespace mlv::engine::spark
