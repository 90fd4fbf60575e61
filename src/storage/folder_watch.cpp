#include "storage/folder_watch.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <utility>

namespace mlv::storage {

FolderWatch::FolderWatch()
    : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), alarm_(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {}

FolderWatch::~FolderWatch() {
  for (const int descriptor : {events_, alarm_}) {
    if (descriptor >= 0) ::close(descriptor);
  }
}

bool FolderWatch::Add(const std::string& folder, Events events) {
  const uint32_t more = events == Events::kNewFiles ? IN_CREATE | IN_MOVED_TO | IN_DELETE_SELF | IN_MOVE_SELF : 0;
  const std::scoped_lock lock(mutex_);
  const int number = alarm_ < 0 ? -1 : ::inotify_add_watch(events_, folder.c_str(), IN_ONLYDIR | IN_CLOSE_WRITE | more);
  if (number >= 0) folders_.emplace(number, folder);
  return number >= 0;
}

void FolderWatch::KeepOnly(const std::set<std::string>& folders) {
  const std::scoped_lock lock(mutex_);
  std::set<int> unwanted;
  std::erase_if(folders_, [&](const auto& watch) {
    if (!folders.contains(watch.second)) unwanted.insert(watch.first);
    return !folders.contains(watch.second);
  });
  for (const auto& [number, folder] : folders_) unwanted.erase(number);
  for (const int number : unwanted) ::inotify_rm_watch(events_, number);
}

std::vector<FolderWatch::Event> FolderWatch::Wait(std::chrono::milliseconds timeout, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { ::eventfd_write(alarm_, 1); });
  std::array waited{pollfd{.fd = events_, .events = POLLIN}, pollfd{.fd = alarm_, .events = POLLIN}};
  ::poll(waited.data(), waited.size(), static_cast<int>(timeout.count()));

  std::array<char, 65536> bytes{};
  const ssize_t size = ::read(events_, bytes.data(), bytes.size());
  const std::scoped_lock lock(mutex_);
  std::vector<Event> events;
  for (size_t offset = 0; std::cmp_less(offset, size);) {
    inotify_event event{};
    std::memcpy(&event, &bytes.at(offset), sizeof event);
    const std::string name = event.len == 0 ? "" : &bytes.at(offset + sizeof event);
    offset += sizeof event + event.len;
    const bool is_overflow = (event.mask & IN_Q_OVERFLOW) != 0;
    for (auto watch = folders_.lower_bound({event.wd, ""});
         watch != folders_.end() && (is_overflow || watch->first == event.wd); ++watch)
      events.push_back({watch->second, name});
    if ((event.mask & IN_IGNORED) != 0)
      std::erase_if(folders_, [ended = event.wd](const auto& watch) { return watch.first == ended; });
  }
  return events;
}

}  // namespace mlv::storage
