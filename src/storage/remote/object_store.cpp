#include "storage/remote/object_store.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/append.h"
#include "base/environment.h"
#include "base/error_code.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/value_text.h"
#include "storage/remote/leases.h"
#include "storage/remote/listing_cache.h"
#include "storage/remote/local_cache.h"
#include "storage/remote/modules.h"
#include "storage/remote/onelake.h"
#include "storage/remote/transfers.h"
#include "storage/remote/url.h"

namespace mlv::storage {
namespace {

FileStatus StatusOf(const ObjectInfo& object) {
  if (object.is_folder) return {.is_folder = true};
  return {.size = object.size,
          .modified_micros = object.modified_micros,
          .changed_micros = object.modified_micros,
          .tag = object.tag};
}

std::string PrefixOf(const std::string& key) { return key.empty() ? "" : key + '/'; }

std::string CommonStart(const std::string& left, const std::string& right) {
  return {left.begin(), std::ranges::mismatch(left, right).in1};
}

// Not every store can delete on a condition, but all can write on one. So ReplaceIf deletes one of the lake's documents
// by emptying it, and such a file counts as missing. The files of tables that are kept in that folder lie deeper.
bool IsEmptied(const std::string& key, int64_t size) {
  constexpr std::string_view kFolder = "Files/_mlv/";
  const size_t at = size == 0 ? key.rfind(kFolder) : std::string::npos;
  return at != std::string::npos && std::ranges::count(key.substr(at + kFolder.size()), '/') <= 2 &&
         (key.ends_with(".json") || key.ends_with(".txt"));
}

class ObjectStore final : public Store {
 public:
  ObjectStore(std::shared_ptr<ObjectClient> client, std::string root, RemoteOptions options)
      : root_(std::move(root)), requests_(std::move(client), root_, options), leases_(requests_) {}

  std::string_view root() const override { return root_; }

  std::vector<Entry> List(const std::string& folder, const NameRange& range) override {
    const std::string prefix = PrefixOf(KeyOf(folder));
    std::map<std::string, Entry> by_name;
    for (const ObjectInfo& object : IsOneLake() ? ListOnOneLake(prefix) : ListRange(prefix, range)) {
      const std::string name = object.key.starts_with(prefix) ? object.key.substr(prefix.size()) : "";
      // A key may be any text, but a name that leads elsewhere must not become part of a path.
      if (name.empty() || name == "." || name == ".." || name.find('/') != std::string::npos) continue;
      if (!object.is_folder && IsEmptied(object.key, object.size)) continue;
      if (!range.Contains(name) || by_name[name].is_folder) continue;
      by_name[name] = {.name = name,
                       .is_folder = object.is_folder,
                       .status = object.is_folder ? std::nullopt : std::optional(StatusOf(object))};
    }
    std::vector<Entry> entries;
    entries.reserve(by_name.size());
    for (auto& [name, entry] : by_name) entries.push_back(std::move(entry));
    listings_.NoteFolders(folder, entries);
    return entries;
  }

  // One listing finds a file or a folder, and spells a file's time as the listing of its folder does.
  std::optional<FileStatus> Stat(const std::string& path) override {
    if (std::optional<FileStatus> known = listings_.FindFile(path)) return known;
    const std::string key = KeyOf(path);
    if (IsManagedFolder(key))
      return HasChildren(key) || key.empty() ? std::optional(FileStatus{.is_folder = true}) : std::nullopt;
    if (IsOneLake()) return StatOnOneLake(key);
    const auto is_it = [&](const ObjectInfo& object) { return object.key == key; };
    const auto is_past = [&](const ObjectInfo& object) { return is_it(object) || object.key > key + '/'; };
    std::optional<FileStatus> status;
    for (const ObjectInfo& object : requests_.List({.prefix = key, .page_size = 100}, [&](const ListPage& page) {
           return std::ranges::any_of(page.objects, is_past);
         })) {
      if (!object.is_folder && IsEmptied(object.key, object.size)) continue;
      if (is_it(object) && (!status || object.is_folder)) status = StatusOf(object);
    }
    return status;
  }

  bool KnowsFolder(const std::string& path) override { return listings_.HasFolder(path); }

  bool HasFolder(const std::string& path) override {
    if (listings_.HasFolder(path)) return true;
    if (!Store::HasFolder(path)) return false;
    listings_.NoteFolder(path);
    return true;
  }

  std::optional<std::string> Read(const std::string& path) override {
    const std::optional<FileStatus> listed = listings_.FindFile(path);
    if (auto cached = listed ? ReadCached(CacheName(path, listed->tag)) : std::nullopt) return cached;
    std::optional<Download> download = requests_.Get(KeyOf(path));
    if (!download || IsEmptied(path, std::ssize(download->bytes))) return std::nullopt;
    // The file was replaced since the listing, and the new one must not be mixed with the other files of that listing.
    if (listed && listed->tag != download->tag) return std::nullopt;
    if (listed) WriteCached(CacheName(path, download->tag), download->bytes);
    return std::move(download->bytes);
  }

  std::optional<std::string> ReadRange(const std::string& path, int64_t offset, int64_t size) override {
    std::optional<Download> download = requests_.Get(KeyOf(path), ByteRange{offset, std::max<int64_t>(size, 1)});
    if (download && size <= 0) return "";
    return download ? std::optional(std::move(download->bytes)) : std::nullopt;
  }

  std::vector<Entry> ListImmutable(const std::string& folder, const NameRange& range) override {
    std::vector<Entry> entries = List(folder, range);
    listings_.NoteFiles(folder, entries);
    return entries;
  }

  std::optional<std::string> Recall(const std::string& path) override { return ReadCached(CacheName(path, "note")); }
  void Remember(const std::string& path, std::string_view note) override { WriteCached(CacheName(path, "note"), note); }

  std::string LocalCopy(const std::string& path) override {
    const std::string tag = Stat(path).value_or(FileStatus()).tag;
    return CachedFile(CacheName(path, tag), [&](const std::string& copy) {
      if (DownloadFile(requests_, KeyOf(path), copy) != tag) throw Error(ErrorCode::kPathNotFound, path + " is gone");
    });
  }

  bool Fetch(const std::string& path, const std::string& local_path) override {
    return DownloadFile(requests_, KeyOf(path), local_path).has_value();
  }

  PutOutcome PutIfAbsent(const std::string& path, std::string_view bytes) override {
    return requests_.PutIf(KeyToWrite(path), bytes, {.if_absent = true}).outcome;
  }

  void Replace(const std::string& path, std::string_view bytes) override { requests_.Put(KeyToWrite(path), bytes); }

  bool ReplaceIf(const std::string& path, const std::optional<std::string>& before,
                 const std::optional<std::string>& after) override {
    const std::string key = KeyToWrite(path);
    const std::optional<Download> stored = requests_.Get(key);
    if ((stored ? stored->bytes : "") != before.value_or("")) return false;
    if (before == after) return true;
    const PutOutcome outcome =
        requests_.PutIf(key, after.value_or(""), {.if_absent = !stored, .if_tag = stored ? stored->tag : ""}).outcome;
    if (outcome == PutOutcome::kUnknown) requests_.Fail("write", key, "the store does not answer");
    return outcome == PutOutcome::kWritten;
  }

  bool IsShortcut(const std::string& folder) override {
    const std::string key = KeyOf(folder);
    bool is_shortcut = false;
    requests_.Require("read", key, [&] { return requests_.client().FindShortcut(key, is_shortcut); });
    return is_shortcut;
  }

  int64_t CountUnansweredRequests() const override { return requests_.unanswered(); }

  void CreateFolder(const std::string& folder) override {
    const std::string key = KeyOf(folder);
    if (Stat(folder)) return;
    requests_.RequireConditions(key);
    requests_.Require("create the folder", key, [&] { return requests_.client().PutFolder(key); });
  }

  void Publish(std::span<const Move> moves) override {
    constexpr size_t kFilesAtOnce = 4;
    ForEachInParallel(moves.size(), kFilesAtOnce,
                      [&](size_t index) { UploadFile(requests_, moves[index].from, KeyToWrite(moves[index].to)); });
  }

  bool Copy(const std::string& from, const std::string& to) override {
    return CopyObject(requests_, KeyOf(from), KeyToWrite(to));
  }

  void Delete(const std::string& path) override {
    const std::optional<FileStatus> status = Stat(path);
    const std::string key = KeyToWrite(path);
    if (status && !status->is_folder) DeleteObject(key);
    if (status && status->is_folder && !HasChildren(key)) DeleteMarker(key);
  }

  void DeleteFile(const std::string& path) override { DeleteObject(KeyToWrite(path)); }

  void DeleteFolder(const std::string& folder) override {
    const std::optional<FileStatus> status = Stat(folder);
    const std::string key = KeyToWrite(folder);
    if (!status) return;
    if (!status->is_folder) {
      DeleteObject(key);
      return;
    }
    std::vector<ObjectInfo> objects = ListTree(PrefixOf(key));
    ForEachInParallel(objects.size(), kRequestsAtOnce, [&](size_t index) {
      if (!objects[index].is_folder) DeleteObject(objects[index].key);
    });
    // In a hierarchical namespace only an empty folder can be deleted, so children go first.
    std::ranges::sort(objects, std::greater(), &ObjectInfo::key);
    for (const ObjectInfo& object : objects) {
      if (object.is_folder && object.key != key) DeleteMarker(object.key);
    }
    DeleteMarker(key);
  }

  bool Rename(const std::string& from, const std::string& to) override {
    const std::optional<FileStatus> status = Stat(from);
    if (!status) requests_.Fail("move", KeyOf(from), "it does not exist");
    if (Stat(to)) return false;
    CopyTree(from, to, status->is_folder);
    DeleteFolder(from);
    return true;
  }

  std::unique_ptr<Lock> Acquire(const std::string& path, LockWait wait) override {
    return leases_.Acquire(KeyOf(path), wait);
  }

  std::unique_ptr<Lock> AcquireExisting(const std::string& /*folder*/, LockWait wait) override {
    return wait == LockWait::kGiveUp ? nullptr : std::make_unique<Lock>();
  }

 private:
  std::vector<ObjectInfo> ListRange(const std::string& prefix, const NameRange& range) {
    ListRequest request{.prefix = prefix + CommonStart(range.first, range.end)};
    if (range.first.size() > 1 && IsAscii(range.first)) request.start_after = prefix + NameBefore(range.first);
    return requests_.List(request);
  }

  /// OneLake does not promise to list by part of a name, so it is only ever asked for whole folders.
  std::vector<ObjectInfo> ListOnOneLake(const std::string& prefix) {
    std::vector<ObjectInfo> objects = requests_.List({.prefix = prefix});
    RespellKeys(prefix, objects);
    HideVirtualFolder(prefix, objects);
    return objects;
  }

  std::optional<FileStatus> StatOnOneLake(const std::string& key) {
    ObjectInfo object;
    if (requests_.Send("read", key, [&] { return requests_.client().Describe(key, object); }))
      return !object.is_folder && IsEmptied(key, object.size) ? std::nullopt : std::optional(StatusOf(object));
    return HasChildren(key) ? std::optional(FileStatus{.is_folder = true}) : std::nullopt;
  }

  std::vector<ObjectInfo> ListTree(const std::string& prefix) {
    if (!IsOneLake()) return requests_.List({.prefix = prefix, .is_recursive = true});
    std::map<std::string, ObjectInfo> children;
    for (const ObjectInfo& object : ListOnOneLake(prefix)) children[object.key] = object;
    std::vector<ObjectInfo> objects;
    for (const auto& [key, child] : children) {
      if (child.is_folder && key.starts_with(prefix)) Append(objects, ListTree(key + '/'));
      objects.push_back(child);
    }
    return objects;
  }

  /// Returns a string that sorts just before `name`.
  static std::string NameBefore(std::string name) {
    --name.back();
    return name + '~';
  }

  /// OneLake cannot list above an item such as a lakehouse, so a top folder is known to exist only by its children.
  static bool IsManagedFolder(const std::string& key) { return key.empty() || ToLower(key).ends_with(".lakehouse"); }

  std::string KeyOf(const std::string& path) const {
    if (path != root_ && !path.starts_with(root_ + '/')) ThrowInternal(fmt::format("{} is not in {}", path, root_));
    std::string key = path.substr(std::min(path.size(), root_.size() + 1));
    if (std::ranges::count(Split(key, '/'), "..") > 0) requests_.Fail("reach", key, "it has '..' in it");
    return key;
  }

  std::string KeyToWrite(const std::string& path) {
    listings_.Forget(path);
    return KeyOf(path);
  }

  std::string CacheName(const std::string& path, std::string_view tag) const {
    return fmt::format("{}\n{}\n{}", requests_.client().Endpoint(), path, tag);
  }

  bool HasChildren(const std::string& key) {
    const auto is_child = [&](const ObjectInfo& object) { return !EqualsIgnoreCase(object.key, key); };
    const auto has_child = [&](const ListPage& page) { return std::ranges::any_of(page.objects, is_child); };
    return std::ranges::any_of(requests_.List({.prefix = PrefixOf(key), .page_size = 2}, has_child), is_child);
  }

  void DeleteObject(const std::string& key) {
    leases_.Abandon(key);
    requests_.Delete(key);
  }

  void DeleteMarker(const std::string& key) {
    if (IsManagedFolder(key)) return;
    requests_.RequireConditions(key);
    requests_.Send("delete", key, [&] { return requests_.client().DeleteFolder(key); });
  }

  void CopyTree(const std::string& from, const std::string& to, bool is_folder) {
    if (!is_folder) {
      Copy(from, to);
      return;
    }
    for (const Entry& entry : List(from, {})) CopyTree(from + '/' + entry.name, to + '/' + entry.name, entry.is_folder);
  }

  std::string root_;
  Requests requests_;
  Leases leases_;
  ListingCache listings_;
};

RemoteOptions OptionsOfEnvironment() {
  RemoteOptions options;
  const std::optional<std::string> text = FromEnvironment("MLV_STORAGE_PATIENCE");
  if (!text) return options;
  const int64_t seconds = ParseInteger(*text).value_or(-1);
  if (seconds < 0 || seconds > 86'400)
    throw Error(ErrorCode::kUsage, "MLV_STORAGE_PATIENCE must be a whole number of seconds, up to a day");
  options.patience = std::chrono::seconds(seconds);
  return options;
}

std::shared_ptr<Store> OpenBucket(const Url& url) {
  const RemoteOptions options = OptionsOfEnvironment();
  const auto open = reinterpret_cast<decltype(&MlvOpenBucket)>(
      FindInModule(url.cloud == Cloud::kS3 ? "s3" : "azure", "MlvOpenBucket"));
  std::string cause;
  ObjectClient* client = open(url.bucket, cause);
  if (client == nullptr) throw Error(ErrorCode::kStorage, fmt::format("cannot open {}: {}", url.root, cause));
  return MakeObjectStore({client, [](ObjectClient* /*kept*/) {}}, url.root, options);
}

}  // namespace

std::shared_ptr<Store> MakeObjectStore(std::shared_ptr<ObjectClient> client, std::string root, RemoteOptions options) {
  return std::make_shared<ObjectStore>(std::move(client), std::move(root), options);
}

Place OpenUrl(std::string_view text) {
  const Url url = ParseUrl(text);
  static std::mutex mutex;
  // Never destroyed, since the gateway's threads may still use them while the program ends.
  static auto& stores = *new std::map<std::string, std::shared_ptr<Store>>();
  const std::scoped_lock lock(mutex);
  if (!stores.contains(url.root)) stores.emplace(url.root, OpenBucket(url));
  return {stores.at(url.root), url.key.empty() ? url.root : url.root + '/' + url.key};
}

}  // namespace mlv::storage
