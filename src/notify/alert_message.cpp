#include "notify/alert_message.h"

#include <fmt/ranges.h>

#include "base/json.h"
#include "base/text.h"
#include "lake/record_json.h"

namespace mlv::notify {
namespace {

// Chat services refuse long messages. The limit of Teams is 28 KB, which includes what Teams adds itself.
constexpr size_t kMostBytes = 24'000;
constexpr size_t kMostBytesOfMessage = 1000;
constexpr size_t kMostLines = 10;
constexpr size_t kMostItems = 100;

std::string HeadlineOf(const Alert& alert) {
  constexpr std::array<std::string_view, 6> kVerbs = {
      "failed", "recovered", "refreshed", "missed the target lag", "got too old", "dropped rows"};
  const size_t others = alert.items.size() - 1;
  return fmt::format("LakeViews, {}: {}{} {}", alert.lake, alert.items.at(0).name.ToString(),
                     others == 0 ? "" : fmt::format(" and {} more", WithThousands(static_cast<int64_t>(others))),
                     kVerbs.at(static_cast<size_t>(alert.event)));
}

std::string ShortMessageOf(const AlertItem& item) {
  if (item.message.size() <= kMostBytesOfMessage) return item.message;
  size_t end = kMostBytesOfMessage;
  while (end > 0 && IsUtf8Continuation(item.message[end])) --end;
  return item.message.substr(0, end) + "...";
}

using AlertItems = std::span<const AlertItem>;

std::vector<std::string> LinesOf(const Alert& alert, AlertItems shown) {
  std::vector<std::string> lines{HeadlineOf(alert)};
  for (const AlertItem& item : shown.first(std::min(shown.size(), kMostLines)))
    lines.push_back(fmt::format("{}: {}", item.name.ToString(), ShortMessageOf(item)));
  return lines;
}

// Unescaped, a value such as <!channel> would notify everyone in Slack.
std::string EscapeForSlack(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    const size_t special = std::string_view("&<>").find(character);
    escaped +=
        special == std::string_view::npos ? std::string(1, character) : std::array{"&amp;", "&lt;", "&gt;"}.at(special);
  }
  return escaped;
}

std::string WriteForSlack(const Alert& alert, AlertItems shown) {
  std::vector<std::string> lines = LinesOf(alert, shown);
  if (!alert.link.empty()) lines.push_back(alert.link);
  Json json{{"text", EscapeForSlack(fmt::to_string(fmt::join(lines, "\n")))},
            {"event", kAlertEventNames.at(static_cast<size_t>(alert.event))},
            {"lake", alert.lake},
            {"run_id", JsonOrNull(alert.run_id)},
            {"link", JsonOrNull(alert.link)},
            {"count", alert.items.size()},
            {"views", Json::array()}};
  for (const AlertItem& item : shown) {
    json["views"].push_back({{"name", item.name.ToString()},
                             {"message", ShortMessageOf(item)},
                             {"error_code", JsonOrNull(item.error_code)},
                             {"violations", lake::ViolationsToJson(item.violations)},
                             {"rows_dropped", item.rows_dropped}});
  }
  return Dump(json);
}

std::string WriteForTeams(const Alert& alert, AlertItems shown) {
  Json card{{"type", "AdaptiveCard"}, {"version", "1.2"}, {"body", Json::array()}};
  for (const std::string& line : LinesOf(alert, shown)) {
    // Unlike a TextBlock, a TextRun does not read Markdown in a value.
    const Json run{{"type", "TextRun"}, {"text", line}, {"weight", card["body"].empty() ? "Bolder" : "Default"}};
    card["body"].push_back({{"type", "RichTextBlock"}, {"inlines", Json::array({run})}});
  }
  if (!alert.link.empty())
    card["actions"].push_back({{"type", "Action.OpenUrl"}, {"title", "Open"}, {"url", alert.link}});
  const Json attachment{{"contentType", "application/vnd.microsoft.card.adaptive"}, {"content", card}};
  return Dump({{"type", "message"}, {"attachments", Json::array({attachment})}});
}

/// Leaves out items from the end until the text fits. The headline still counts all of them.
std::string WriteWithinLimit(const Alert& alert, std::string (*write)(const Alert&, AlertItems)) {
  for (size_t count = std::min(alert.items.size(), kMostItems);; --count) {
    std::string text = write(alert, AlertItems(alert.items).first(count));
    if (text.size() <= kMostBytes || count == 0) return text;
  }
}

}  // namespace

std::string SlackJson(const Alert& alert) { return WriteWithinLimit(alert, WriteForSlack); }

std::string TeamsJson(const Alert& alert) { return WriteWithinLimit(alert, WriteForTeams); }

}  // namespace mlv::notify
