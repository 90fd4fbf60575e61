#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "lake/files/local_copies.h"
#include "plan/plan.h"

namespace mlv::lake {

/// Plans queries that read files directly, and not through a view's ingested rows. The files of each request are
/// inspected once, and the plan can run for as long as this object lives. Safe to share between threads.
class DirectReads {
 public:
  plan::PlanPtr Read(Lake& lake, const plan::FileRequest& request);

 private:
  std::mutex mutex_;
  std::vector<std::pair<plan::FileRequest, plan::PlanPtr>> known_;
  LocalCopies copies_;
};

}  // namespace mlv::lake
