#include "runs/child_channel.h"

#include <fmt/format.h>

#include <cstdio>

#include "base/json.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/value_text.h"
#include "lake/record_json.h"

namespace mlv::runs {

void SendToParent(MessageKind kind, std::string_view payload) {
  const std::string message = fmt::format("{}{}\n{}", static_cast<char>(kind), payload.size(), payload);
  std::fwrite(message.data(), 1, message.size(), stdout);
  std::fflush(stdout);
}

std::vector<ChildMessage> ReadChildMessages(std::string_view output) {
  std::vector<ChildMessage> messages;
  for (size_t end = output.find('\n'); end != std::string_view::npos && end > 0; end = output.find('\n')) {
    const auto size = static_cast<size_t>(ParseInteger(output.substr(1, end - 1)).value_or(-1));
    if (size > output.size() - end - 1) break;
    messages.push_back({.kind = static_cast<MessageKind>(output.front()), .payload = output.substr(end + 1, size)});
    output.remove_prefix(end + 1 + size);
  }
  return messages;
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
