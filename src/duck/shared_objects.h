#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <typeindex>

namespace mlv::duck {

/// The C++ objects that the queries of one database use. SQL can pass only values to a function, and DuckDB never
/// forgets a function, so one function serves all objects of a kind and finds each by a number. Safe to share between
/// threads.
class SharedObjects {
 public:
  /// Registers an object without owning it. The returned number is valid for as long as the caller keeps the object.
  int64_t Lend(const std::shared_ptr<const void>& object) { return Add({.object = object, .lifetime = object}); }
  /// Registers an object, and keeps it alive until `lifetime` has expired.
  int64_t Keep(const std::shared_ptr<const void>& object, std::weak_ptr<const void> lifetime) {
    return Add({.object = object, .lifetime = std::move(lifetime), .owned = object});
  }

  /// `Kind` must be the type of the object that has this number.
  template <typename Kind>
  std::shared_ptr<Kind> Get(int64_t number) {
    return std::const_pointer_cast<Kind>(std::static_pointer_cast<const Kind>(Find(number)));
  }

  /// Returns the database's one object of this kind, which is made at the first call and lives as long as the database.
  template <typename Kind>
  Kind& Only() {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& object = only_[typeid(Kind)];
    if (!object) object = std::make_shared<Kind>();
    return *static_cast<Kind*>(object.get());
  }

  /// Memoizes `make` by `key`, for the last few keys. A null result is not cached.
  std::shared_ptr<const void> Remember(const std::string& key,
                                       const std::function<std::shared_ptr<const void>()>& make);

 private:
  struct Entry {
    std::weak_ptr<const void> object;
    std::weak_ptr<const void> lifetime;
    std::shared_ptr<const void> owned;
  };

  int64_t Add(Entry entry);
  std::shared_ptr<const void> Find(int64_t number);

  std::mutex mutex_;
  std::map<int64_t, Entry> entries_;
  int64_t last_number_ = 0;
  std::map<std::type_index, std::shared_ptr<void>> only_;
  std::mutex memo_mutex_;
  std::deque<std::pair<std::string, std::shared_ptr<const void>>> remembered_;
};

}  // namespace mlv::duck
