#include "write/locks.h"

#include "lake/lake.h"
#include "lake/layout.h"
#include "write/intent_log.h"

namespace mlv::write {
namespace {

storage::Place ViewsLockFile(const lake::Lake& lake) { return lake::StateFolder(lake.root()).Child("views.lock"); }

void FinishPublication(lake::Lake& lake) {
  const auto views = LockViews(lake);
  if (const std::optional<Intent> intent = Intent::Read(lake)) intent->CarryOut();
}

}  // namespace

std::unique_ptr<storage::Lock> LockNames(lake::Lake& lake) {
  auto lock = lake::StateFolder(lake.root()).Child("names.lock").Acquire();
  if (HasUnfinishedPublication(lake)) FinishPublication(lake);
  return lock;
}

std::unique_ptr<storage::Lock> LockViews(const lake::Lake& lake) {
  return ViewsLockFile(lake).Acquire(storage::LockWait::kWaitForSharers);
}

std::unique_ptr<storage::Lock> ShareViews(lake::Lake& lake) {
  while (true) {
    auto lock = ViewsLockFile(lake).Acquire(storage::LockWait::kShare);
    if (!HasUnfinishedPublication(lake)) return lock;
    lock.reset();
    // The caller may hold the lock on names, so that is not taken here.
    FinishPublication(lake);
  }
}

std::unique_ptr<storage::Lock> LockDeployments(const lake::Lake& lake) {
  return lake::StateFolder(lake.root()).Child("deploy.lock").Acquire();
}

void FinishIntents(lake::Lake& lake) {
  if (HasUnfinishedPublication(lake)) LockNames(lake).reset();
}

}  // namespace mlv::write
