#pragma once

#include <memory>

#include "lake/lake.h"

// The locks that keep the writers of a lake apart. Taking one also finishes what a dead writer had decided.
namespace mlv::write {

/// Keeps other writers from defining, renaming or dropping a view, so that two cannot close a cycle between them. Hold
/// it only to check and commit, never while computing rows.
[[nodiscard]] std::unique_ptr<storage::Lock> LockNames(lake::Lake& lake);

/// Keeps out all commits to views. Take it after the lock on names.
[[nodiscard]] std::unique_ptr<storage::Lock> LockViews(const lake::Lake& lake);
/// Held during a commit to a view or its VACUUM, so that it does not fall in the middle of a Publication.
[[nodiscard]] std::unique_ptr<storage::Lock> ShareViews(lake::Lake& lake);

/// Held for the whole of an apply or a rollback, and taken before all other locks.
[[nodiscard]] std::unique_ptr<storage::Lock> LockDeployments(const lake::Lake& lake);

/// Finishes a rename, a drop or a publication whose process died. Every writer calls this first.
void FinishIntents(lake::Lake& lake);

}  // namespace mlv::write
