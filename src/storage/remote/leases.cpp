#include "storage/remote/leases.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <random>
#include <thread>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/uuid.h"
#include "storage/remote/processes.h"

namespace mlv::storage {
namespace {

/// Returns the content for a lock object: this process's name and a random id, so that every write is unique.
std::string NewClaim() { return fmt::format("{} {}", ThisProcess(), NewUuid()); }

bool IsHolderDead(std::string_view claim) { return HasEnded(claim.substr(0, claim.find(' '))); }

template <typename Condition>
void PollUntil(const Condition& holds) {
  for (unsigned ceiling = 20; !holds(); ceiling = std::min(2 * ceiling, 1000U))
    std::this_thread::sleep_for(std::chrono::milliseconds(std::random_device()() % ceiling));
}

std::string FolderOfSharers(const std::string& key) { return key + ".shared/"; }

}  // namespace

class Leases::Lease final : public Lock {
 public:
  Lease(Leases& leases, std::string key, std::string tag, int64_t claimed_millis, bool is_deleted_at_end)
      : leases_(leases),
        key_(std::move(key)),
        tag_(std::move(tag)),
        claimed_millis_(claimed_millis),
        is_deleted_at_end_(is_deleted_at_end),
        renewer_([this](const std::stop_token& stop) { KeepRenewing(stop); }) {
    const std::scoped_lock lock(leases_.mutex_);
    leases_.held_[key_] = this;
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  ~Lease() override {
    {
      const std::scoped_lock lock(leases_.mutex_);
      if (const auto held = leases_.held_.find(key_); held != leases_.held_.end() && held->second == this)
        leases_.held_.erase(held);
    }
    renewer_ = {};
    try {
      if (is_deleted_at_end_) {
        leases_.requests_.Delete(key_);
      } else if (!is_lost_) {
        const PutResult emptied = leases_.requests_.PutIf(key_, "", {.if_tag = tag_});
        const std::scoped_lock lock(leases_.mutex_);
        // An empty tag would be no condition at all.
        if (emptied.outcome == PutOutcome::kWritten && !emptied.tag.empty()) leases_.released_[key_] = emptied.tag;
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it expires by itself
    }
  }

  bool IsHeld() const override { return !is_lost_ && NowMillis() - claimed_millis_ < term().count(); }

  void Abandon() {
    renewer_ = {};
    is_lost_ = true;
  }

 private:
  std::chrono::milliseconds term() const { return leases_.requests_.options().lease; }

  void KeepRenewing(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!is_lost_ && !stopped.wait_for(lock, stop, term() / 4, [&] { return stop.stop_requested(); })) {
      try {
        Renew();
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next turn tries again
      }
    }
  }

  // After an unknown outcome it sends the same claim again, which tells whether the first arrived.
  void Renew() {
    const int64_t now = NowMillis();
    const PutResult result = leases_.requests_.PutIf(key_, next_claim_, {.if_tag = tag_});
    if (result.outcome == PutOutcome::kUnknown) return;
    if (result.outcome == PutOutcome::kWritten) {
      tag_ = result.tag;
      claimed_millis_ = now;
    } else if (const auto stored = leases_.requests_.Get(key_); stored && stored->bytes == next_claim_) {
      tag_ = stored->tag;
    } else {
      is_lost_ = true;
    }
    next_claim_ = NewClaim();
  }

  Leases& leases_;
  std::string key_;
  std::string tag_;
  std::string next_claim_ = NewClaim();
  std::atomic<int64_t> claimed_millis_;
  std::atomic<bool> is_lost_ = false;
  bool is_deleted_at_end_;
  std::jthread renewer_;
};

bool Leases::IsFree(const std::optional<Download>& lease) const {
  if (!lease || lease->bytes.empty() || IsHolderDead(lease->bytes)) return true;
  // Both times are in whole seconds.
  const int64_t age = (lease->now_micros != 0 ? lease->now_micros : NowMicros()) - lease->modified_micros;
  return age > (requests_.options().lease.count() * kMicrosPerMilli) + kMicrosPerSecond;
}

std::unique_ptr<Leases::Lease> Leases::TryTake(const std::string& key) {
  const std::optional<Download> old = requests_.Get(key);
  return IsFree(old) ? TryClaim(key, {.if_absent = !old, .if_tag = old ? old->tag : ""}) : nullptr;
}

// The store tests the condition, so a wrong guess only costs a request.
std::unique_ptr<Leases::Lease> Leases::TryGuess(const std::string& key, LockWait wait) {
  if (wait == LockWait::kFirst) return TryClaim(key, {.if_absent = true});
  std::unique_lock lock(mutex_);
  const auto released = released_.extract(key);
  lock.unlock();
  return released ? TryClaim(key, {.if_tag = released.mapped()}) : nullptr;
}

std::unique_ptr<Leases::Lease> Leases::TryClaim(const std::string& key, const PutCondition& condition,
                                                bool is_deleted_at_end) {
  const int64_t now = NowMillis();
  const PutResult result = requests_.PutIf(key, NewClaim(), condition);
  if (result.outcome == PutOutcome::kUnknown) requests_.Fail("lock", key, "the store does not answer");
  if (result.outcome == PutOutcome::kTaken) return nullptr;
  return std::make_unique<Lease>(*this, key, result.tag, now, is_deleted_at_end);
}

// A sharer registers and then looks for an exclusive holder, who does the reverse, so at least one sees the other.
std::unique_ptr<Lock> Leases::Share(const std::string& key) {
  while (true) {
    std::unique_ptr<Lease> share = TryClaim(FolderOfSharers(key) + NewUuid(), {.if_absent = true}, true);
    if (share && IsFree(requests_.Get(key))) return share;
    share.reset();
    PollUntil([&] { return IsFree(requests_.Get(key)); });
  }
}

bool Leases::HasSharers(const std::string& key) {
  return std::ranges::any_of(requests_.List({.prefix = FolderOfSharers(key)}), [&](const ObjectInfo& share) {
    if (share.is_folder) return false;
    if (!IsFree(requests_.Get(share.key))) return true;
    requests_.Delete(share.key);
    return false;
  });
}

std::unique_ptr<Lock> Leases::Acquire(const std::string& key, LockWait wait) {
  if (wait == LockWait::kShare) return Share(key);
  std::unique_ptr<Lease> lease = TryGuess(key, wait);
  if (wait == LockWait::kGiveUp) return lease ? std::move(lease) : TryTake(key);
  // A lock is often a command's first write, so the store is tested while the lock is read.
  if (!lease) DoInParallel(2, {[&] { lease = TryTake(key); }, [&] { requests_.RequireConditions(key); }});
  if (!lease) PollUntil([&] { return (lease = TryTake(key)) != nullptr; });
  if (wait == LockWait::kWaitForSharers) PollUntil([&] { return !HasSharers(key); });
  return lease;
}

void Leases::Abandon(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  released_.erase(key);
  if (const auto held = held_.find(key); held != held_.end()) held->second->Abandon();
}

}  // namespace mlv::storage
