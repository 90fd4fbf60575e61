#include "duck/shared_objects.h"

#include "base/error.h"

namespace mlv::duck {

int64_t SharedObjects::Add(Entry entry) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const auto& item) { return item.second.lifetime.expired(); });
  entries_[++last_number_] = std::move(entry);
  return last_number_;
}

std::shared_ptr<const void> SharedObjects::Find(int64_t number) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const void> object = entries_[number].object.lock();
  if (!object) ThrowInternal("a query has outlived an object that it reads");
  return object;
}

std::shared_ptr<const void> SharedObjects::Remember(const std::string& key,
                                                    const std::function<std::shared_ptr<const void>()>& make) {
  constexpr size_t kMostRemembered = 8;
  const std::scoped_lock lock(memo_mutex_);
  for (const auto& [known, object] : remembered_) {
    if (known == key) return object;
  }
  std::shared_ptr<const void> object = make();
  if (object) remembered_.emplace_back(key, object);
  if (remembered_.size() > kMostRemembered) remembered_.pop_front();
  return object;
}

}  // namespace mlv::duck
