#include "notify/open_lineage.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <set>
#include <system_error>

#include "base/clock.h"
#include "base/environment.h"
#include "base/error_code.h"
#include "base/text.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "notify/event_queue.h"
#include "notify/http_post.h"
#include "notify/open_lineage_events.h"
#include "notify/webhook.h"

namespace mlv::notify {
namespace {

/// Appends the line in one write, so that the lines of several processes do not mix.
void AppendEventLine(const std::filesystem::path& file, const std::string& event) {
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  const std::string line = event + '\n';
  // Without O_NONBLOCK, a named pipe that nobody reads would hold up the program for good.
  const int descriptor = ::open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  const ssize_t written = descriptor < 0 ? -1 : ::write(descriptor, line.data(), line.size());
  const int cause = written < 0 ? errno : ENOSPC;
  if (descriptor >= 0) ::close(descriptor);
  if (written != std::ssize(line)) throw Error(ErrorCode::kStorage, std::generic_category().message(cause));
}

/// A URL without a path gets the default path of OpenLineage's clients.
std::string EndpointOf(std::string url) {
  const size_t host_end = std::min(url.find_first_of("/?", url.find("://") + 3), url.size());
  const size_t path_size = std::min(url.find('?'), url.size()) - host_end;
  return path_size > 1 ? url : url.replace(host_end, path_size, "/api/v1/lineage");
}

class OpenLineageWatcher final : public lake::RunWatcher {
 public:
  OpenLineageWatcher(std::string shown_as, std::function<void(const std::string&)> deliver)
      : shown_as_(std::move(shown_as)), queue_(std::move(deliver)) {}

  void RunStarted(const lake::Lake& lake, const lake::RunResult& run) override {
    const std::scoped_lock lock(mutex_);
    started_steps_.try_emplace(run.run_id);
    queue_.Add(EventsOf(lake, run).RunStart());
  }

  void StepStarted(const lake::Lake& lake, const lake::RunResult& run, const lake::ObjectName& step) override {
    const std::scoped_lock lock(mutex_);
    if (started_steps_[run.run_id].insert(step).second) queue_.Add(EventsOf(lake, run).StepStart(step, NowMicros()));
  }

  // The end events of steps are sent only now, since until its end a run may still decide not to publish them.
  std::vector<std::string> RunEnded(lake::Lake& lake, const lake::RunResult& run) override {
    std::optional<std::string> trouble;
    try {
      AddEndings(lake, run);
      trouble = queue_.Flush();
    } catch (const std::exception& fault) {
      trouble = fault.what();
    }
    if (!trouble) return {};
    return {fmt::format("OpenLineage at {}: {}", shown_as_, *trouble)};
  }

 private:
  static RunEvents EventsOf(const lake::Lake& lake, const lake::RunResult& run) {
    return {FromEnvironment("MLV_OPENLINEAGE_NAMESPACE").value_or(lake.name()), run};
  }

  void AddEndings(lake::Lake& lake, const lake::RunResult& run) {
    std::unique_lock lock(mutex_);
    // There is no entry for the run of a process that died. That process has sent the start events itself.
    auto started = started_steps_.extract(run.run_id);
    lock.unlock();
    const RunEvents events = EventsOf(lake, run);
    lake::Catalog catalog(lake);
    for (const lake::ViewResult& step : run.views) {
      if (started && started.mapped().erase(step.name) == 0)
        queue_.Add(events.StepStart(step.name, step.started_micros));
      queue_.Add(events.StepEnd(catalog, step));
    }
    for (const lake::ObjectName& name : started ? started.mapped() : std::set<lake::ObjectName>())
      queue_.Add(
          events.StepEnd(catalog, {.name = name, .status = lake::Status::kCancelled, .started_micros = NowMicros()}));
    queue_.Add(events.RunEnd());
  }

  std::string shown_as_;
  std::mutex mutex_;
  /// The steps that have started, by the id of their run.
  std::map<std::string, std::set<lake::ObjectName>> started_steps_;
  EventQueue queue_;
};

}  // namespace

std::shared_ptr<lake::RunWatcher> MakeOpenLineageWatcher(const std::string& destination) {
  if (destination.empty()) return nullptr;
  const size_t scheme_end = destination.find("://");
  if (scheme_end == std::string::npos) {
    const auto append = [destination](const std::string& event) { AppendEventLine(destination, event); };
    return std::make_shared<OpenLineageWatcher>(destination, append);
  }
  if (const std::string scheme = ToLower(destination.substr(0, scheme_end)); scheme != "http" && scheme != "https") {
    throw Error(
        {.code = ErrorCode::kUsage,
         .message = fmt::format("OpenLineage events cannot be sent to a URL that starts with {}://", scheme),
         .hint = "MLV_OPENLINEAGE, and `openlineage` in mlv.toml, take an HTTP or HTTPS URL, or a file's path."});
  }
  const PostOptions options{.bearer_key = std::string(Trim(FromEnvironment("MLV_OPENLINEAGE_KEY").value_or(""))),
                            .attempts = 1,
                            .timeout_seconds = 3};
  const auto post = [url = EndpointOf(destination), options](const std::string& event) {
    if (const std::optional<PostFailure> failure = PostJson(url, event, options))
      throw ErrorWithoutValues(ErrorCode::kExecution, failure->cause);
  };
  return std::make_shared<OpenLineageWatcher>(WithoutSecret(destination), post);
}

}  // namespace mlv::notify
