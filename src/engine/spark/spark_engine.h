#pragma once

#include <memory>
#include <string>

#include "duck/database.h"
#include "engine/engine.h"
#include "engine/spark/tables.h"

namespace mlv::engine::spark {

/// The operator's settings. The options of the same meaning set them, so that they reach the runs of a server.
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

  /// Spark has one ANSI mode and time zone for a whole query, so all of a plan's calls must have these.
  Engine& EngineFor(const plan::Settings& settings);
  /// The columns that Spark gives the text.
  Schema Describe(const QueryText& text, const plan::Settings& settings);

 private:
  class Link;
  class SettledEngine;
  std::unique_ptr<Link> link_;
};

}  // namespace mlv::engine::spark
