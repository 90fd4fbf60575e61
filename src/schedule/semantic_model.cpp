#include "schedule/semantic_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/cancellation.h"
#include "base/environment.h"
#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "notify/http_post.h"
#include "schedule/commands.h"

namespace mlv::schedule {
namespace {

constexpr std::string_view kRefreshSemanticModel = "refresh_semantic_model";
constexpr const char* kPowerBiTokenCommand = "MLV_POWER_BI_TOKEN_COMMAND";

bool IsGuid(std::string_view text) {
  constexpr size_t kLength = 36;
  return text.size() == kLength && text.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos;
}

std::string IdInProperty(const lake::Task& task, const std::string& key) {
  const auto found = task.properties.find(key);
  if (found != task.properties.end() && IsGuid(found->second)) return found->second;
  throw Error({.code = ErrorCode::kInvalidProperty,
               .message = fmt::format("the command {} needs the property {}, with an id", kRefreshSemanticModel, key),
               .hint = "The model's address in Power BI has both: /groups/WORKSPACE/datasets/SEMANTICMODEL."});
}

std::string PathOfRefreshes(const lake::Task& task) {
  const std::string workspace = IdInProperty(task, "workspace");
  return fmt::format("/v1.0/myorg/groups/{}/datasets/{}/refreshes", workspace, IdInProperty(task, "semanticModel"));
}

std::string GetPowerBiToken() {
  const std::optional<std::string> command = FromEnvironment(kPowerBiTokenCommand);
  if (!command) {
    throw Error({.code = ErrorCode::kNotAllowed,
                 .message = "there is no token for Power BI",
                 .hint = fmt::format("Set {} to a command that prints one.", kPowerBiTokenCommand)});
  }
  const ProcessResult exit = RunInShell(*command, {});
  std::string token(Trim(exit.output));
  const auto is_visible = [](char character) { return character > ' ' && character <= '~'; };
  if (exit.exit_status == 0 && exit.signal == 0 && !token.empty() && std::ranges::all_of(token, is_visible))
    return token;
  throw Error(ErrorCode::kTaskFailed,
              fmt::format("{} must succeed, and print a token and nothing else", kPowerBiTokenCommand));
}

void PauseUnlessCancelled(std::chrono::milliseconds pause) {
  for (const auto end = std::chrono::steady_clock::now() + pause; std::chrono::steady_clock::now() < end;) {
    ThrowIfCancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

class PowerBiClient {
 public:
  /// Sends a request, and retries after throttling, a transient error or an expired token.
  notify::HttpReply Send(const std::string& path, const std::optional<std::string>& body) {
    constexpr int kAttempts = 4;
    for (int attempt = 1;; ++attempt) {
      notify::HttpReply reply = notify::Request(site_ + path, body, {.bearer_key = token_, .timeout_seconds = 30});
      if (reply.status / 100 == 2) return reply;
      const bool is_refused = reply.status == 401 || reply.status == 403;
      if (is_refused && attempt == 1) {
        token_ = GetPowerBiToken();
      } else if (reply.IsTransientFailure() && attempt < kAttempts) {
        PauseUnlessCancelled(
            std::max<std::chrono::milliseconds>(reply.retry_after, std::chrono::milliseconds(500 * attempt)));
      } else if (reply.status == 0) {
        ThrowTaskFailed("Power BI cannot be reached: " + reply.body);
      } else {
        ThrowTaskFailed(fmt::format("Power BI answered with status {}", reply.status),
                        StringAt(Json::parse(reply.body, nullptr, false), {"error", "message"}));
      }
    }
  }

 private:
  std::string token_ = GetPowerBiToken();
  std::string site_ = FromEnvironment("MLV_POWER_BI_URL").value_or("https://api.powerbi.com");
};

}  // namespace

bool RefreshesSemanticModel(const lake::Task& task) {
  return task.command == kRefreshSemanticModel && !FromEnvironment(VariableOfCommand(task.command).c_str());
}

void CheckSemanticModel(const lake::Task& task) { PathOfRefreshes(task); }

void RefreshSemanticModel(const lake::Task& task) {
  // Power BI itself gives up after five hours.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::hours(6);
  const std::string refreshes = PathOfRefreshes(task);
  PowerBiClient client;
  // Any field other than notifyOption makes this an "enhanced refresh", the only kind whose status can be polled.
  const std::string location = client.Send(refreshes, R"({"type":"full","commitMode":"transactional"})").location;
  // Only the id is taken from that address, so that the token goes to no other host.
  const std::string id = location.substr(location.rfind('/') + 1);
  if (!IsGuid(id)) ThrowTaskFailed("Power BI did not say which refresh it has started");
  for (std::chrono::milliseconds pause(250); std::chrono::steady_clock::now() < deadline;) {
    PauseUnlessCancelled(pause);
    const Json state = Json::parse(client.Send(fmt::format("{}/{}", refreshes, id), std::nullopt).body, nullptr, false);
    const Json& status = JsonAt(state, {"status"});
    if (status == "Completed") return;
    if (status != "Unknown" && status != "NotStarted" && status != "InProgress") {
      const Json& messages = JsonAt(state, {"messages"});
      ThrowTaskFailed("the refresh of the semantic model has ended with the status " + Dump(status),
                      messages.is_array() && !messages.empty() ? StringAt(messages[0], {"message"}) : "");
    }
    pause = std::min(2 * pause, std::chrono::milliseconds(10'000));
  }
  ThrowTaskFailed("the refresh of the semantic model has not ended in six hours");
}

}  // namespace mlv::schedule
