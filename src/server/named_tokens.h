#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "lake/fwd.h"
#include "server/caller.h"
#include "storage/place.h"

namespace mlv::server {

struct NamedToken {
  Caller holder;
  int64_t created_micros = 0;
};

/// The tokens that `mlv token` manages. The lake stores only their hashes. Safe to share between threads.
class NamedTokens {
 public:
  explicit NamedTokens(const lake::Lake& lake);

  /// Returns the new token, which cannot be retrieved later. Create and Revoke throw kUsage.
  std::string Create(const Caller& holder) const;
  void Revoke(const std::string& name) const;
  std::vector<NamedToken> List() const;

  std::optional<Caller> FindHolder(std::string_view token);

 private:
  struct CachedToken {
    Caller holder;
    Stopwatch age;
  };

  storage::Place FileOf(std::string_view name) const;
  std::optional<NamedToken> Read(std::string_view name) const;
  std::optional<Caller> ReadCached(const std::string& name);

  storage::Place folder_;
  std::mutex mutex_;
  std::map<std::string, CachedToken> cache_;
};

}  // namespace mlv::server
