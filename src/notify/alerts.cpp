#include "notify/alerts.h"

#include <fmt/ranges.h>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/duration.h"
#include "base/environment.h"
#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "base/value_text.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "notify/alert_message.h"
#include "notify/http_post.h"
#include "notify/webhook.h"
#include "refresh/listing.h"

namespace mlv::notify {
namespace {

storage::Place ConsoleUrlFile(const lake::Lake& lake) { return lake::StateFolder(lake.root()).Child("console.url"); }

std::string ResolveUrl(const std::string& url) {
  if (!url.starts_with("env:")) return url;
  const std::optional<std::string> value = FromEnvironment(url.substr(4).c_str());
  if (!value) throw Error(ErrorCode::kExecution, fmt::format("the variable {} is not set", url.substr(4)));
  return *value;
}

AlertItem ItemOf(const lake::ViewResult& step, std::string message) {
  return {.name = step.name,
          .message = std::move(message),
          .error_code = step.error ? std::string(ErrorCodeName(step.error->code())) : "",
          .violations = step.violations,
          .rows_dropped = step.rows_dropped};
}

std::string DescribeDrops(const lake::ViewResult& step) {
  std::vector<std::string> rules;
  rules.reserve(step.violations.size());
  for (const auto& [rule, count] : step.violations) rules.push_back(fmt::format("{}: {}", rule, WithThousands(count)));
  return fmt::format("{} of {} ({})", WithThousands(step.rows_dropped), Counted(step.rows_processed, "row"),
                     fmt::join(rules, ", "));
}

/// Sends the alerts of one webhook. It records a problem as reported only after delivery, so that an alert which could
/// not be sent is sent at the next chance.
class WebhookNotifier {
 public:
  WebhookNotifier(lake::Catalog& catalog, Webhook webhook) : catalog_(catalog), webhook_(std::move(webhook)) {
    const Json state = Json::parse(StateFile().Read().value_or(""), nullptr, false);
    if (state.is_object()) state_ = state;
    std::optional<lake::Graph> graph;
    for (const std::string& selector : webhook_.selectors) {
      try {
        if (!graph) graph.emplace(catalog);
        chosen_.merge(lake::SelectSteps(catalog.lake(), *graph, {&selector, 1}));
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the selector's views are gone
      }
    }
  }

  void NotifyOfRun(const lake::RunResult& run) {
    std::map<AlertEvent, std::vector<AlertItem>> items;
    Json failing = Reported(AlertEvent::kFailure);
    bool has_succeeded = true;
    for (const lake::ViewResult& step : run.views) {
      if (!IsChosen(step.name)) continue;
      const std::string name = step.name.ToString();
      has_succeeded = has_succeeded && step.status == lake::Status::kCompleted;
      if (step.status == lake::Status::kCompleted) {
        if (failing.erase(name) > 0) items[AlertEvent::kRecovery].push_back(ItemOf(step, "it works again"));
        if (DropsTooMany(step)) items[AlertEvent::kDroppedRows].push_back(ItemOf(step, DescribeDrops(step)));
        if (step.policy != lake::Policy::kNone) items[AlertEvent::kSuccess].push_back(ItemOf(step, step.reason));
      } else if (IsFailureToReport(step, run)) {
        const AlertItem item = ItemOf(step, step.error->MessageWithoutValues());
        if (std::exchange(failing[name], item.error_code) != item.error_code)
          items[AlertEvent::kFailure].push_back(item);
      }
    }
    // A schedule that could not select its steps has failed under its own name, which is no step of a run that works.
    const lake::ViewResult schedule{.name = lake::ObjectName{"schedule", run.origin.schedule}};
    if (run.status == lake::Status::kCompleted && failing.erase(schedule.name.ToString()) > 0)
      items[AlertEvent::kRecovery].push_back(ItemOf(schedule, "it works again"));
    if (!has_succeeded) items.erase(AlertEvent::kSuccess);
    for (const auto& [event, some] : items) Send(event, some, run.run_id);
    RecordReported(AlertEvent::kFailure, failing);
  }

  void NotifyOfLags(const std::vector<MissedLag>& lags) {
    std::vector<AlertItem> items;
    for (const MissedLag& lag : lags) {
      if (!IsChosen(lag.view)) continue;
      items.push_back({.name = lag.view,
                       .message = fmt::format("it may be {} behind, and its target is {}",
                                              FormatRoughly(lag.behind_seconds), FormatDuration(lag.target_seconds))});
    }
    NotifyOfOngoing(AlertEvent::kMissedLag, items);
  }

  void NotifyOfAges(int64_t now_micros) {
    if (!webhook_.rules.events.contains(AlertEvent::kStaleSource)) return;
    std::set<lake::ObjectName> names = chosen_;
    if (webhook_.selectors.empty()) {
      for (const lake::ObjectPtr& object : catalog_.List()) names.insert(object->name);
    }
    std::vector<AlertItem> items;
    for (const lake::SourceAge& age : refresh::FindOverdue(catalog_, names, now_micros))
      items.push_back({.name = age.name, .message = DescribeOverdue(age, now_micros)});
    NotifyOfOngoing(AlertEvent::kStaleSource, items);
  }

 private:
  storage::Place StateFile() const { return FilesOfWebhooks(catalog_.lake()).State(webhook_.name); }

  bool IsChosen(const lake::ObjectName& name) const { return webhook_.selectors.empty() || chosen_.contains(name); }

  // A webhook whose views are skipped is alerted too, even if it does not select the view that failed.
  bool IsFailureToReport(const lake::ViewResult& step, const lake::RunResult& run) const {
    const auto is_own_failure = [&](const lake::ViewResult& other) {
      return other.status == lake::Status::kFailed && IsChosen(other.name);
    };
    return step.error && (step.status == lake::Status::kFailed ||
                          (step.status == lake::Status::kSkipped && std::ranges::none_of(run.views, is_own_failure)));
  }

  bool DropsTooMany(const lake::ViewResult& step) const {
    const AlertRules& rules = webhook_.rules;
    const double most =
        rules.is_percent ? rules.most_dropped * static_cast<double>(step.rows_processed) / 100 : rules.most_dropped;
    return static_cast<double>(step.rows_dropped) > most;
  }

  /// Reports the new cases of an ongoing problem. `items` must list everything that has the problem now.
  void NotifyOfOngoing(AlertEvent event, std::vector<AlertItem> items) {
    const Json before = Reported(event);
    Json now = Json::object();
    for (const AlertItem& item : items) now[item.name.ToString()] = true;
    std::erase_if(items, [&](const AlertItem& item) { return before.contains(item.name.ToString()); });
    Send(event, items, "");
    RecordReported(event, now);
  }

  Json Reported(AlertEvent event) const {
    const Json told = state_.value(kAlertEventNames.at(static_cast<size_t>(event)), Json());
    return told.is_object() ? told : Json::object();
  }

  void RecordReported(AlertEvent event, const Json& trouble) {
    if (trouble == Reported(event)) return;
    state_[kAlertEventNames.at(static_cast<size_t>(event))] = trouble;
    StateFile().Replace(Dump(state_));
  }

  void Send(AlertEvent event, const std::vector<AlertItem>& items, const std::string& run_id) {
    if (items.empty() || !webhook_.rules.events.contains(event)) return;
    const lake::Lake& lake = catalog_.lake();
    Alert alert{.event = event, .lake = lake.name(), .run_id = run_id, .items = items};
    if (const std::optional<std::string> console = ConsoleUrlFile(lake).Read())
      alert.link = *console + (run_id.empty() ? "/" : "/runs/" + run_id);
    const std::string url = ResolveUrl(webhook_.url);
    Post(url, webhook_.is_for_teams || IsTeamsUrl(url) ? TeamsJson(alert) : SlackJson(alert));
  }

  // A Retry-After pause is stored in the lake, since the next alert may come from another process.
  void Post(const std::string& url, const std::string& body) {
    constexpr const char* kPauseKey = "pause";
    const Json pause = state_.value(kPauseKey, Json::array({0, 0}));
    // A pause that starts in the future was stored by a clock that was ahead.
    if (pause.at(0) <= NowMicros() && NowMicros() < pause.at(1)) {
      throw Error(ErrorCode::kExecution,
                  "it asked to be left alone until " + FormatInstant(pause.at(1).get<int64_t>()));
    }
    const std::optional<PostFailure> failure = PostJson(url, body);
    if (!failure) return;
    if (failure->retry_after.count() > 0) {
      const int64_t now = NowMicros();
      state_[kPauseKey] = {now, now + (failure->retry_after.count() * kMicrosPerSecond)};
      StateFile().Replace(Dump(state_));
    }
    throw Error(ErrorCode::kExecution, failure->cause);
  }

  lake::Catalog& catalog_;
  Webhook webhook_;
  std::set<lake::ObjectName> chosen_;
  Json state_ = Json::object();
};

void NotifyWebhook(lake::Catalog& catalog, const std::string& name, const AlertFacts& facts) {
  const lake::Lake& lake = catalog.lake();
  // The lock keeps two processes from both reporting the same problem as new.
  const auto lock = lake::StateFolder(lake.root()).Child("alerts.lock").Acquire();
  WebhookNotifier notifier(catalog, ReadWebhook(lake, name));
  for (const lake::RunResult& run : facts.runs) notifier.NotifyOfRun(run);
  if (facts.missed_lags) notifier.NotifyOfLags(*facts.missed_lags);
  notifier.NotifyOfAges(facts.now_micros);
}

}  // namespace

std::vector<std::string> NotifyWebhooks(lake::Lake& lake, const AlertFacts& facts) {
  std::vector<std::string> faults;
  lake::Catalog catalog(lake);
  try {
    for (const std::string& name : FilesOfWebhooks(lake).Names()) {
      try {
        NotifyWebhook(catalog, name, facts);
      } catch (const Error& error) {
        faults.push_back(fmt::format("the webhook {} was not told: {}", name, error.message()));
      }
    }
  } catch (const std::exception& fault) {
    faults.push_back(fmt::format("no webhook was told: {}", fault.what()));
  }
  return faults;
}

void StoreConsoleUrl(const lake::Lake& lake, const std::string& url) {
  ConsoleUrlFile(lake).Replace(url.ends_with('/') ? url.substr(0, url.size() - 1) : url);
}

}  // namespace mlv::notify
