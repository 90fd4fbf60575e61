#pragma once

#include <cstdint>
#include <string>

#include "lake/fwd.h"
#include "lake/run.h"

namespace mlv::notify {

/// Makes the OpenLineage events of one run, each a line of JSON. The run is a job, and the parent of a job for each
/// step.
class RunEvents {
 public:
  /// `run` must outlive this object.
  RunEvents(std::string job_namespace, const lake::RunResult& run);

  std::string RunStart() const;
  std::string RunEnd() const;
  std::string StepStart(const lake::ObjectName& step, int64_t micros) const;
  /// `catalog` shows the lake after the run. Details that cannot be read there are left out.
  std::string StepEnd(lake::Catalog& catalog, const lake::ViewResult& step) const;

 private:
  std::string job_namespace_;
  const lake::RunResult* run_;
};

}  // namespace mlv::notify
