#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "lake/files/local_copies.h"
#include "plan/plan.h"

namespace mlv::lake {

/// The files that queries read where they lie, with no view's copy between. Each request is inspected once, and its
/// plan can run for as long as this lives. Safe to share between threads.
class DirectReads {
 public:
  plan::PlanPtr Read(Lake& lake, const plan::FileRequest& request);

 private:
  std::mutex mutex_;
  std::vector<std::pair<plan::FileRequest, plan::PlanPtr>> known_;
  LocalCopies copies_;
};

}  // namespace mlv::lake
