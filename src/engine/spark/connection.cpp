#include "engine/spark/connection.h"

#include <fmt/format.h>

#include <mutex>
#include <thread>

#include "base/cancellation.h"
#include "base/error_code.h"
#include "base/json.h"
#include "base/row_values.h"
#include "delta/schema_json.h"
#include "engine/python_child.h"
#include "storage/remote/url.h"

namespace mlv::engine::spark {
namespace {

using Deadline = std::chrono::steady_clock::time_point;

/// Returns the place's URL as Hadoop's connectors spell it.
std::string HadoopPath(const storage::Place& place) {
  if (place.IsLocal()) return "file://" + place.path();
  const storage::Url url = storage::ParseUrl(place.path());
  if (url.cloud == storage::Cloud::kS3) return fmt::format("s3a://{}/{}", url.bucket.name, url.key);
  if (!url.root.starts_with("abfs")) ThrowUnsupported("on Spark, an Azure URL that does not start with abfss://");
  return place.path();
}

Json RequestFor(const char* action, const Job& job) {
  Json request{{"action", action},
               {"sql", job.sql},
               {"views", Json::array()},
               {"ansi", job.settings.ansi},
               {"time_zone", job.settings.time_zone},
               {"functions", job.functions}};
  for (const FileView& view : job.views) {
    Json paths = Json::array();
    for (const storage::Place& file : view.files) paths.push_back(HadoopPath(file));
    request["views"].push_back(
        {{"name", view.name}, {"format", view.format}, {"paths", std::move(paths)}, {"schema", view.schema}});
  }
  return request;
}

}  // namespace

/// Requests carry a number, and are answered in any order.
class Connection::Channel {
 public:
  explicit Channel(const std::string& address) { child_.Send(Json{{"address", address}}.dump()); }

  /// Sends a request and returns its result. Cancels it and returns nothing if the deadline comes first.
  std::optional<std::string> Ask(Json request, Deadline deadline = Deadline::max()) {
    const int64_t number = Send(std::move(request));
    std::optional<Json> reply;
    try {
      reply = Await(number, deadline);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) Cancel(number);
      throw;
    }
    if (!reply) {
      Cancel(number);
      return std::nullopt;
    }
    if (!reply->contains("code")) return reply->value("result", "");
    const ErrorCode code = FindErrorCode(reply->value("code", "")).value_or(ErrorCode::kExecution);
    // Whatever its code, a message of Spark's may quote values unless the driver knows better.
    throw Error({.code = code,
                 .message = reply->value("message", ""),
                 .hint = reply->value("hint", ""),
                 .without_values = reply->value("without_values", "on Spark, " + DescribeWithoutValues(code))});
  }

 private:
  int64_t Send(Json request) {
    const std::scoped_lock lock(mutex_);
    request["number"] = ++last_number_;
    child_.Send(Dump(request));
    return last_number_;
  }

  // Cancels a request, and waits for its reply so that no task goes on writing after its folder has been deleted.
  void Cancel(int64_t number) {
    Send({{"action", "cancel"}, {"target", number}});
    const CancellationScope uncancellable({});
    Await(number, std::chrono::steady_clock::now() + std::chrono::milliseconds(1500));
  }

  std::optional<Json> Await(int64_t number, Deadline deadline) {
    while (std::chrono::steady_clock::now() < deadline) {
      if (std::optional<Json> reply = TakeReply(number)) return reply;
      ThrowIfCancelled();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return std::nullopt;
  }

  std::optional<Json> TakeReply(int64_t number) {
    const std::scoped_lock lock(mutex_);
    while (!replies_.contains(number)) {
      const std::optional<std::string> line = child_.TryReceive();
      if (!line) return std::nullopt;
      const Json reply = Json::parse(*line);
      replies_[reply.at("number").get<int64_t>()] = reply;
    }
    return std::optional<Json>(std::in_place, std::move(replies_.extract(number).mapped()));
  }

  std::mutex mutex_;
  PythonChild child_{"lakeviews._engine.driver", "the Spark engine"};
  int64_t last_number_ = 0;
  std::map<int64_t, Json> replies_;
};

Connection::Connection(const std::string& address) : channel_(std::make_unique<Channel>(address)) {}

Connection::~Connection() = default;

void Connection::Write(const Job& job, const Destination& destination, std::optional<std::chrono::seconds> timeout) {
  Json request = RequestFor("write", job);
  request["destination"] = {{"path", HadoopPath(destination.folder)},
                            {"keys", destination.keys},
                            {"schema", destination.schema},
                            {"options", destination.options}};
  if (channel_->Ask(std::move(request), timeout ? std::chrono::steady_clock::now() + *timeout : Deadline::max()))
    return;
  throw ErrorWithoutValues(ErrorCode::kExecution,
                           fmt::format("Spark ran no task within {} seconds", timeout.value().count()),
                           "Check its address, and that it has a free worker. MLV_SPARK_PATIENCE sets the seconds.");
}

Schema Connection::Describe(const Job& job) {
  return delta::SchemaFromJson(channel_->Ask(RequestFor("describe", job)).value());
}

}  // namespace mlv::engine::spark
