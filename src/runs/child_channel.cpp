#include "runs/child_channel.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/json.h"
#include "base/value_text.h"
#include "lake/record_json.h"

namespace mlv::runs {

std::string FrameMessage(MessageKind kind, std::string_view payload) {
  return fmt::format("{}{}\n{}", static_cast<char>(kind), payload.size(), payload);
}

std::optional<ChildMessage> TakeMessage(std::string& bytes) {
  const size_t end = bytes.find('\n');
  if (end == std::string::npos || end == 0) return std::nullopt;
  const auto size = static_cast<size_t>(ParseInteger(std::string_view(bytes).substr(1, end - 1)).value_or(-1));
  if (size > bytes.size() - end - 1) return std::nullopt;
  ChildMessage message{.kind = static_cast<MessageKind>(bytes.front()), .payload = bytes.substr(end + 1, size)};
  bytes.erase(0, end + 1 + size);
  return message;
}

ParentChannel::ParentChannel()
    : input_(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)), output_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
  const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) ::dup2(nothing, stream);
  ::close(nothing);
}

void ParentChannel::Send(MessageKind kind, std::string_view payload) {
  const std::string message = FrameMessage(kind, payload);
  const std::scoped_lock lock(sending_);
  for (std::string_view rest = message; !rest.empty();) {
    const ssize_t count = ::write(output_, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) return;
    if (count > 0) rest.remove_prefix(static_cast<size_t>(count));
  }
}

std::optional<ChildMessage> ParentChannel::Receive(std::chrono::milliseconds timeout) {
  std::array<char, 65536> buffer{};
  while (!is_closed_) {
    if (std::optional<ChildMessage> message = TakeMessage(received_)) return message;
    pollfd stream{.fd = input_, .events = POLLIN};
    if (::poll(&stream, 1, static_cast<int>(timeout.count())) <= 0) break;
    const ssize_t count = ::read(input_, buffer.data(), buffer.size());
    if (count > 0) received_.append(buffer.data(), static_cast<size_t>(count));
    is_closed_ = count == 0 || (count < 0 && errno != EINTR);
  }
  return std::nullopt;
}

void ParentChannel::AwaitHangUp() const {
  pollfd stream{.fd = input_, .events = POLLRDHUP};
  while (::poll(&stream, 1, -1) <= 0) {
  }
}

std::string EncodeRunOutcome(const lake::RunResult& run) {
  Json json{{"status", lake::StatusName(run.status)},
            {"started", run.started_micros},
            {"durationMs", run.duration_ms},
            {"steps", Json::array()},
            {"warnings", run.warnings}};
  for (const lake::ViewResult& step : run.views) json["steps"].push_back(lake::StepResultToJson(step));
  return Dump(json);
}

void DecodeRunOutcome(std::string_view payload, lake::RunResult& run) {
  Decode(payload, "the outcome of a run", [&](const Json& json) {
    run.status = lake::FindStatus(TextAt(json, "status")).value_or(lake::Status::kFailed);
    run.started_micros = NumberAt(json, "started");
    run.duration_ms = NumberAt(json, "durationMs");
    run.warnings = json.at("warnings").get<std::vector<std::string>>();
    for (const Json& step : json.at("steps")) run.views.push_back(lake::StepResultFromJson(step));
  });
}

}  // namespace mlv::runs
