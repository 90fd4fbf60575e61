#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "storage/remote/requests.h"

namespace mlv::storage {

/// Locks in a bucket. A lock is an object that names its holder, who writes it anew every so often, and empties it at
/// the end. It is also free once the store's own clock shows it to be old, or its holder was on this machine and is
/// gone. Those who share a lock each have an object in a folder beside it.
class Leases {
 public:
  explicit Leases(Requests& requests) : requests_(requests) {}

  /// As Store::Acquire. This must outlive the lock.
  std::unique_ptr<Lock> Acquire(const std::string& key, LockWait wait);
  /// Call it before deleting an object, so that a lock on it does not bring it back.
  void Abandon(const std::string& key);

 private:
  class Lease;

  // These give null if the lock is held.
  std::unique_ptr<Lease> TryTake(const std::string& key);
  /// Tries without first reading the lock, if there is reason to expect what it holds.
  std::unique_ptr<Lease> TryGuess(const std::string& key, LockWait wait);
  std::unique_ptr<Lease> TryClaim(const std::string& key, const PutCondition& condition,
                                  bool is_deleted_at_end = false);

  std::unique_ptr<Lock> Share(const std::string& key);
  bool IsFree(const std::optional<Download>& lease) const;
  bool HasSharers(const std::string& key);

  Requests& requests_;
  std::mutex mutex_;
  std::map<std::string, Lease*> held_;
  /// The tag with which this process left each lock.
  std::map<std::string, std::string> released_;
};

}  // namespace mlv::storage
