#include "storage/remote/gateway.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "base/error_code.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/uuid.h"
#include "base/value_text.h"
#include "storage/remote/gateway_server.h"
#include "storage/remote/modules.h"
#include "storage/remote/url.h"

namespace mlv::storage {
namespace {

constexpr std::string_view kKeptInTarget = "-._~";

struct ServedFile {
  Place place;
  int64_t size = 0;
};

/// Returns where the tail of a file starts, which is fetched in one request and cached. A small file is all tail, since
/// a scan would request its footer and each column separately. In a larger file it is what DuckDB reads as the footer.
int64_t StartOfTail(int64_t size) {
  constexpr int64_t kShortest = 16 << 10;
  constexpr int64_t kLongest = 256 << 10;
  constexpr int64_t kBytesPerFooterByte = 128;
  return size <= kLongest ? 0 : size - std::clamp(size / kBytesPerFooterByte, kShortest, kLongest);
}

/// Serves request paths of the form /<secret>/<index of the store>/<size>/<path>. Since the size is in the path,
/// opening a file costs no request to the store.
class Gateway final : public ServedFiles {
 public:
  Gateway() {
    const int port = reinterpret_cast<decltype(&MlvStartGateway)>(FindInModule("gateway", "MlvStartGateway"))(*this);
    if (port < 0)
      throw Error(ErrorCode::kStorage, "cannot read from a cloud, since no port of 127.0.0.1 can be opened");
    origin_ = fmt::format("http://127.0.0.1:{}", port);
  }

  std::string UrlOf(const Place& file, int64_t size, ChangedBytes changes) {
    const std::scoped_lock lock(mutex_);
    if (!changes.empty()) changes_[{file.path(), size}] = std::move(changes);
    auto known = std::ranges::find(stores_, &file.store(), [](const Place& place) { return &place.store(); });
    if (known == stores_.end()) known = stores_.insert(known, file);
    return fmt::format("{}/{}/{}/{}/{}", origin_, secret_, known - stores_.begin(), size,
                       EncodePercents(file.path(), kKeptInTarget));
  }

  std::optional<int64_t> SizeOf(const std::string& target) override {
    const std::optional<ServedFile> file = Find(target);
    return file ? std::optional(file->size) : std::nullopt;
  }

  std::optional<std::string> Read(const std::string& target, int64_t offset, int64_t size) override {
    const std::optional<ServedFile> file = Find(target);
    if (!file) return std::nullopt;
    try {
      const int64_t tail = StartOfTail(file->size);
      return WithChanges(*file, offset,
                         offset < tail
                             ? ReadInParts(*file, offset, size)
                             : ReadTail(*file)->substr(static_cast<size_t>(offset - tail), static_cast<size_t>(size)));
    } catch (const std::exception& fault) {
      const auto* error = dynamic_cast<const Error*>(&fault);
      const std::scoped_lock lock(mutex_);
      failures_[target] = error != nullptr ? error->message() : fault.what();
      return std::nullopt;
    }
  }

  std::shared_ptr<const std::string> ReadTail(const ServedFile& file) {
    constexpr int64_t kMostBytesKept = 64 << 20;
    const std::pair key(file.place.path(), file.size);
    std::unique_lock lock(mutex_);
    if (const auto kept = tails_.find(key); kept != tails_.end()) return kept->second;
    lock.unlock();
    const int64_t start = StartOfTail(file.size);
    auto bytes = std::make_shared<const std::string>(ReadExactly(file, start, file.size - start));
    lock.lock();
    bytes_kept_ += std::ssize(*bytes);
    if (bytes_kept_ > kMostBytesKept) {
      tails_.clear();
      bytes_kept_ = std::ssize(*bytes);
    }
    return tails_[key] = std::move(bytes);
  }

  std::string Explain(std::string report) {
    const std::string start = fmt::format("{}/{}/", origin_, secret_);
    for (size_t at = report.find(start); at != std::string::npos; at = report.find(start, at + 1)) {
      const size_t end = std::min(report.find_first_of("'\" )\n", at), report.size());
      const std::string target = report.substr(at + origin_.size(), end - at - origin_.size());
      if (const std::optional<std::string> failure = FindFailure(target)) return "IO Error: " + *failure;
      const std::optional<ServedFile> file = Find(target);
      report.replace(at, end - at, file ? file->place.path() : "a remote file");
    }
    return report;
  }

 private:
  std::optional<ServedFile> Find(std::string_view target) {
    const std::vector<std::string_view> parts = Split(target, '/');
    if (parts.size() != 5 || parts[1] != secret_) return std::nullopt;
    const std::optional<int64_t> store = ParseInteger(parts[2]);
    const std::optional<int64_t> size = ParseInteger(parts[3]);
    const std::scoped_lock lock(mutex_);
    if (!store || !size || *store < 0 || *store >= std::ssize(stores_)) return std::nullopt;
    return ServedFile{stores_[static_cast<size_t>(*store)].InSameStore(DecodePercents(parts[4])), *size};
  }

  std::string WithChanges(const ServedFile& file, int64_t offset, std::string bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = changes_.find({file.place.path(), file.size});
    if (found == changes_.end()) return bytes;
    for (const auto& [place, byte] : found->second) {
      if (place >= offset && place - offset < std::ssize(bytes)) bytes[static_cast<size_t>(place - offset)] = byte;
    }
    return bytes;
  }

  static std::string ReadExactly(const ServedFile& file, int64_t offset, int64_t size) {
    const std::string& path = file.place.path();
    std::optional<std::string> bytes = file.place.store().ReadRange(path, offset, size);
    if (!bytes) throw Error(ErrorCode::kStorage, fmt::format("the data file {} does not exist", path));
    if (std::ssize(*bytes) != size)
      throw Error(ErrorCode::kStorage, fmt::format("the data file {} is shorter than its log says", path));
    return *std::move(bytes);
  }

  /// Reads a large range in parallel parts, since one connection to a cloud is slower than even a small machine.
  static std::string ReadInParts(const ServedFile& file, int64_t offset, int64_t size) {
    constexpr int64_t kPartBytes = int64_t{4} << 20U;
    constexpr size_t kPartsAtOnce = 8;
    if (size < 2 * kPartBytes) return ReadExactly(file, offset, size);
    std::string bytes(static_cast<size_t>(size), '\0');
    ForEachInParallel(static_cast<size_t>((size + kPartBytes - 1) / kPartBytes), kPartsAtOnce, [&](size_t part) {
      const int64_t start = static_cast<int64_t>(part) * kPartBytes;
      std::ranges::copy(ReadExactly(file, offset + start, std::min(kPartBytes, size - start)), bytes.begin() + start);
    });
    return bytes;
  }

  // The failure is not erased, since another query may have failed on the same file.
  std::optional<std::string> FindFailure(const std::string& target) {
    const std::scoped_lock lock(mutex_);
    const auto found = failures_.find(target);
    return found == failures_.end() ? std::nullopt : std::optional(found->second);
  }

  std::string secret_ = NewUuid();
  std::string origin_;
  std::mutex mutex_;
  /// One place in each store that has been served, which keeps the store alive and gives it an index.
  std::vector<Place> stores_;
  /// The cached tails and the changed bytes, keyed by the file's path and size.
  std::map<std::pair<std::string, int64_t>, std::shared_ptr<const std::string>> tails_;
  std::map<std::pair<std::string, int64_t>, ChangedBytes> changes_;
  int64_t bytes_kept_ = 0;
  std::map<std::string, std::string> failures_;
};

Gateway& TheGateway() {
  // Never destroyed, since its threads serve until the process ends.
  static Gateway& gateway = *new Gateway();
  return gateway;
}

}  // namespace

std::string GatewayUrl(const Place& file, int64_t size, ChangedBytes changes) {
  return TheGateway().UrlOf(file, size, std::move(changes));
}

void FetchFooter(const Place& file, int64_t size) try {
  if (size > 0) TheGateway().ReadTail({file, size});
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
}

std::string ExplainGatewayReport(std::string_view report) { return TheGateway().Explain(std::string(report)); }

}  // namespace mlv::storage
