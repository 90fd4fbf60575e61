#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "storage/remote/requests.h"

namespace mlv::storage {

/// Locks in a bucket, implemented as leases. A lock is an object that names its holder, who rewrites it periodically
/// and empties it on release. A lock is also free once it has expired by the store's clock, or its holder was a process
/// on this machine that has ended. Each holder of a shared lock has its own object in a folder beside the lock.
class Leases {
 public:
  explicit Leases(Requests& requests) : requests_(requests) {}

  /// Implements Store::Acquire. This object must outlive the lock.
  std::unique_ptr<Lock> Acquire(const std::string& key, LockWait wait);
  /// Stops renewing any lease on `key`. Call it before deleting an object, so that a renewal does not recreate it.
  void Abandon(const std::string& key);

 private:
  class Lease;

  // The Try functions return null if the lock is held.
  std::unique_ptr<Lease> TryTake(const std::string& key);
  /// Tries to claim the lock without reading it first, if its state can be predicted.
  std::unique_ptr<Lease> TryGuess(const std::string& key, LockWait wait);
  std::unique_ptr<Lease> TryClaim(const std::string& key, const PutCondition& condition,
                                  bool is_deleted_at_end = false);

  std::unique_ptr<Lock> Share(const std::string& key);
  bool IsFree(const std::optional<Download>& lease) const;
  bool HasSharers(const std::string& key);

  Requests& requests_;
  std::mutex mutex_;
  std::map<std::string, Lease*> held_;
  /// The ETag that each lock had when this process last released it.
  std::map<std::string, std::string> released_;
};

}  // namespace mlv::storage
