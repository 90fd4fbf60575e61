#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/store.h"

namespace mlv::storage {

/// A file or folder in a store, which need not exist. See Store for the contract of each operation.
class Place {
 public:
  Place() = default;
  Place(std::shared_ptr<Store> store, std::string path) : store_(std::move(store)), path_(std::move(path)) {}

  /// Takes a path on the local disk, absolute or relative to the working folder, or the URL of a cloud.
  static Place Parse(std::string_view location);

  Store& store() const { return *store_; }
  /// Returns the absolute path, without a trailing '/'. In a cloud it is a URL, which never holds a secret.
  const std::string& path() const { return path_; }
  bool IsLocal() const { return store_->root().empty(); }
  bool IsInOneLake() const { return store_->IsOneLake(); }
  /// Returns how many concurrent requests to the store are worthwhile.
  size_t parallelism() const { return IsLocal() ? 1 : kRequestsAtOnce; }
  Place InSameStore(std::string path) const { return {store_, std::move(path)}; }
  /// Returns the last component of the path.
  std::string name() const;
  Place Parent() const;
  /// Returns a place below this folder. `relative` may have several components.
  Place Child(std::string_view relative) const;

  std::vector<Entry> List(const NameRange& range = {}) const { return store_->List(path_, range); }
  std::optional<FileStatus> Stat() const { return store_->Stat(path_); }
  bool Exists() const { return Stat().has_value(); }
  /// See Store::HasFolder.
  bool IsFolder() const { return store_->HasFolder(path_); }
  /// Whether it is a symbolic link on the local disk.
  bool IsLink() const;
  std::optional<std::string> Read() const { return store_->Read(path_); }
  /// Reads a file whose name is never reused, so that a copy cached on this machine can be returned.
  std::optional<std::string> ReadImmutable() const;
  [[nodiscard]] PutOutcome PutIfAbsent(std::string_view bytes) const { return store_->PutIfAbsent(path_, bytes); }
  void Replace(std::string_view bytes) const { store_->Replace(path_, bytes); }
  void PutNew(std::string_view bytes) const { store_->PutNew(path_, bytes); }
  [[nodiscard]] bool ReplaceIf(const std::optional<std::string>& before,
                               const std::optional<std::string>& after) const {
    return store_->ReplaceIf(path_, before, after);
  }
  void CreateFolder() const { store_->CreateFolder(path_); }
  void Delete() const { store_->Delete(path_); }
  void DeleteFile() const { store_->DeleteFile(path_); }
  void DeleteFolder() const { store_->DeleteFolder(path_); }
  [[nodiscard]] bool RenameTo(const Place& to) const { return store_->Rename(path_, to.path_); }
  [[nodiscard]] std::unique_ptr<Lock> Acquire(LockWait wait = LockWait::kWait) const {
    return store_->Acquire(path_, wait);
  }
  /// Takes the lock without waiting. Returns null if it is held.
  [[nodiscard]] std::unique_ptr<Lock> TryAcquire() const { return store_->Acquire(path_, LockWait::kGiveUp); }
  /// Locks an existing folder. Returns null if it does not exist, or with kGiveUp if the lock is held.
  [[nodiscard]] std::unique_ptr<Lock> LockFolder(LockWait wait = LockWait::kWait) const {
    return store_->AcquireExisting(path_, wait);
  }

  bool operator==(const Place&) const = default;

 private:
  std::shared_ptr<Store> store_;
  std::string path_;
};

}  // namespace mlv::storage
