#include "schedule/commit_watch.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/parallel.h"
#include "delta/log_files.h"

namespace mlv::schedule {
namespace {

/// Storage errors are ignored here, since the scheduler's next poll reports them.
bool HasEntry(const storage::Place& table, delta::Version version) try {
  const storage::Place entry = delta::CommitFile(table, version);
  return entry.store().ReadRange(entry.path(), 0, 1).has_value();
} catch (const Error&) {
  return false;
}

}  // namespace

CommitWatch::CommitWatch(Listener listener)
    : listener_(std::move(listener)), thread_([this](const std::stop_token& stop) { Listen(stop); }) {}

void CommitWatch::Watch(const SeenTables& tables, std::chrono::milliseconds pause) {
  std::map<std::string, Log> logs;
  std::set<std::string> folders;
  std::set<lake::ObjectName> changed;
  std::unique_lock lock(mutex_);
  for (const auto& [name, snapshot] : tables) {
    const storage::Place folder = delta::LogFolder(snapshot->location());
    Log& log = logs[folder.path()];
    log.table = snapshot->location();
    log.names.insert(name);
    log.version = snapshot->version();
    log.must_be_polled = !folder.IsLocal() || !folders_.Add(folder.path(), storage::FolderWatch::Events::kNewFiles);
    folders.insert(folder.path());
    // A commit may have come between the reading of the snapshot and the start of the watch.
    if (!log.must_be_polled && !logs_.contains(folder.path()) && HasEntry(log.table, log.version + 1))
      changed.insert(name);
  }
  folders_.KeepOnly(folders);
  logs_ = std::move(logs);
  pause_ = pause;
  lock.unlock();
  if (!changed.empty()) listener_(changed);
}

void CommitWatch::Listen(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kLongestWait{1000};
  Stopwatch since_poll;
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    const std::chrono::milliseconds left = pause_ - std::chrono::milliseconds(since_poll.ElapsedMillis());
    lock.unlock();
    std::set<lake::ObjectName> changed;
    if (left.count() <= 0) {
      since_poll = {};
      changed = PollNextEntries();
    } else {
      const std::vector<storage::FolderWatch::Event> events = folders_.Wait(std::min(left, kLongestWait), stop);
      lock.lock();
      for (const auto& [folder, name] : events) {
        const auto log = logs_.find(folder);
        const bool is_commit = name.empty() || (name.ends_with(".json") && !name.starts_with('.'));
        if (log != logs_.end() && is_commit) changed.insert(log->second.names.begin(), log->second.names.end());
      }
      lock.unlock();
    }
    if (!changed.empty()) listener_(changed);
  }
}

std::set<lake::ObjectName> CommitWatch::PollNextEntries() {
  std::vector<Log> polled;
  std::unique_lock lock(mutex_);
  for (const auto& [folder, log] : logs_) {
    if (log.must_be_polled) polled.push_back(log);
  }
  lock.unlock();
  std::set<lake::ObjectName> changed;
  ForEachInParallel(polled.size(), storage::kRequestsAtOnce, [&](size_t index) {
    const Log& log = polled[index];
    delta::Version newest = log.version;
    while (HasEntry(log.table, newest + 1)) ++newest;
    const std::scoped_lock noting(mutex_);
    const auto known = logs_.find(delta::LogFolder(log.table).path());
    if (newest == log.version || known == logs_.end()) return;
    known->second.version = newest;
    changed.insert(log.names.begin(), log.names.end());
  });
  return changed;
}

}  // namespace mlv::schedule
