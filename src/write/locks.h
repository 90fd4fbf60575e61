#pragma once

#include <memory>

#include "lake/fwd.h"
#include "storage/store.h"

// The locks that keep the writers of a lake apart. LockNames and ShareViews also finish a dead writer's intent.
namespace mlv::write {

/// Keeps other writers from defining, renaming or dropping a view, so that two cannot close a cycle between them. Hold
/// it only to check and commit, never while computing rows.
[[nodiscard]] std::unique_ptr<storage::Lock> LockNames(lake::Lake& lake);

/// Keeps out all commits to views. Take it after the lock on names.
[[nodiscard]] std::unique_ptr<storage::Lock> LockViews(const lake::Lake& lake);
/// Takes the lock on views shared. A commit to a view or its VACUUM holds it, so as not to fall within a Publication.
[[nodiscard]] std::unique_ptr<storage::Lock> ShareViews(lake::Lake& lake);

/// Takes the lock that an apply or a rollback holds from start to end. Take it before all other locks.
[[nodiscard]] std::unique_ptr<storage::Lock> LockDeployments(const lake::Lake& lake);

/// Finishes a rename, a drop or a publication whose process died. Every writer calls this first.
void FinishIntents(lake::Lake& lake);

}  // namespace mlv::write
