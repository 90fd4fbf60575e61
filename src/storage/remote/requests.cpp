#include "storage/remote/requests.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <thread>

#include "base/append.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/parallel.h"
#include "base/uuid.h"

namespace mlv::storage {

Answer Requests::Try(const std::function<Answer()>& attempt) {
  constexpr int64_t kLongestPauseMillis = 5000;
  // A quick failure is a refusal or a broken connection. After a long wait, the request may be held up somewhere.
  constexpr int64_t kLongWaitMillis = 5000;
  const int64_t patience = options_.patience.count();
  // Only the pauses count, so that a slow upload gets as many attempts as a quick one.
  int64_t waited = 0;
  for (int64_t ceiling = 20;; ceiling = std::min(2 * ceiling, kLongestPauseMillis)) {
    const Stopwatch stopwatch;
    Answer answer = attempt();
    if (answer.outcome != Outcome::kTryAgain) {
      impatient_until_millis_ = 0;
      return answer;
    }
    if (stopwatch.ElapsedMillis() >= kLongWaitMillis) ++unanswered_;
    if (NowMillis() < impatient_until_millis_) return answer;
    waited += std::min(stopwatch.ElapsedMillis(), patience / 3);
    if (waited >= patience) {
      impatient_until_millis_ = NowMillis() + patience;
      return answer;
    }
    // The pause is random, so that writers who were throttled together do not come back together.
    const int64_t drawn = (ceiling / 2) + (static_cast<int64_t>(std::random_device()()) % ceiling);
    const int64_t pause = std::min(std::max(drawn, answer.retry_after_millis), patience - waited);
    std::this_thread::sleep_for(std::chrono::milliseconds(pause));
    waited += pause;
  }
}

bool Requests::Send(std::string_view verb, const std::string& key, const std::function<Answer()>& attempt) {
  const Answer answer = Try(attempt);
  if (answer.outcome != Outcome::kDone && answer.outcome != Outcome::kMissing) Fail(verb, key, answer.cause);
  return answer.outcome == Outcome::kDone;
}

void Requests::Require(std::string_view verb, const std::string& key, const std::function<Answer()>& attempt) {
  if (const Answer answer = Try(attempt); answer.outcome != Outcome::kDone) Fail(verb, key, answer.cause);
}

void Requests::Fail(std::string_view verb, std::string_view key, std::string_view cause) const {
  throw Error(ErrorCode::kStorage,
              fmt::format("cannot {} {}{}{}: {}", verb, root_, key.empty() ? "" : "/", key, cause));
}

std::optional<Download> Requests::Get(const std::string& key, std::optional<ByteRange> range) {
  Download download;
  const bool exists = Send("read", key, [&] { return client_->Get(key, range, download = {}); });
  return exists ? std::optional(std::move(download)) : std::nullopt;
}

std::vector<ObjectInfo> Requests::List(ListRequest request, const std::function<bool(const ListPage&)>& is_enough) {
  std::vector<ObjectInfo> objects;
  while (true) {
    ListPage page;
    // In a hierarchical namespace, listing a missing folder is kMissing.
    if (!Send("list", request.prefix, [&] { return client_->List(request, page = {}); })) return objects;
    const bool is_last = page.next_token.empty() || (is_enough && is_enough(page));
    Append(objects, page.objects);
    if (is_last) return objects;
    request.page_token = page.next_token;
  }
}

void Requests::Put(const std::string& key, std::string_view bytes) {
  RequireConditions(key);
  std::string tag;
  Require("write", key, [&] { return client_->Put(key, bytes, {}, tag); });
}

void Requests::Delete(const std::string& key) {
  RequireConditions(key);
  Send("delete", key, [&] { return client_->Delete(key); });
}

PutResult Requests::PutIf(const std::string& key, std::string_view bytes, const PutCondition& condition) {
  RequireConditions(key);
  PutResult result;
  bool may_be_written = false;
  const auto read_back = [&]() -> std::optional<Answer> {
    Download stored;
    Answer answer = client_->Get(key, std::nullopt, stored);
    if (answer.outcome == Outcome::kMissing) return std::nullopt;
    if (answer.outcome != Outcome::kDone) return answer;
    result.tag = stored.tag;
    if (stored.bytes == bytes) return answer;
    return stored.tag == condition.if_tag ? std::nullopt : std::optional(Answer{.outcome = Outcome::kConditionFailed});
  };
  const Answer last = Try([&] {
    if (const std::optional<Answer> known = may_be_written ? read_back() : std::nullopt) return *known;
    Answer answer = client_->Put(key, bytes, condition, result.tag);
    // The rival may be an earlier attempt, even one that libcurl or a proxy made unasked when a connection broke.
    if (answer.outcome == Outcome::kConditionFailed) answer = read_back().value_or(answer);
    may_be_written = may_be_written || answer.outcome == Outcome::kTryAgain;
    return answer;
  });
  if (last.outcome == Outcome::kDone) return result;
  const bool is_gone = last.outcome == Outcome::kMissing && !condition.if_tag.empty();
  if (last.outcome == Outcome::kConditionFailed || is_gone) return {.outcome = PutOutcome::kTaken};
  if (!may_be_written) Fail("write", key, last.cause);
  return {.outcome = PutOutcome::kUnknown};
}

void Requests::RequireConditions(const std::string& key) {
  const std::scoped_lock lock(probe_mutex_);
  // The probe goes beside the first file written, since we may have no access to the rest of the bucket.
  if (!honours_conditions_)
    honours_conditions_ = HonoursConditions(fmt::format("{}.mlv-{}.tmp", key.substr(0, key.rfind('/') + 1), NewUuid()));
  if (*honours_conditions_) return;
  throw Error({.code = ErrorCode::kUnsupported,
               .message = fmt::format("the store of {} ignores conditional writes, so it can only be read", root_),
               .hint = "Without If-None-Match and If-Match, two writers could overwrite each other's commits."});
}

bool Requests::HonoursConditions(const std::string& probe) {
  std::string tag;
  Require("write", probe, [&] { return client_->Put(probe, "probe", {}, tag); });
  const auto is_refused = [&](const PutCondition& condition) {
    std::string new_tag;
    const Answer answer = Try([&] { return client_->Put(probe, "overwritten", condition, new_tag); });
    if (answer.outcome != Outcome::kDone && answer.outcome != Outcome::kConditionFailed)
      Fail("write on condition", probe, answer.cause);
    return answer.outcome == Outcome::kConditionFailed;
  };
  bool tests_absence = false;
  bool tests_tags = false;
  DoInParallel(2, {[&] { tests_absence = is_refused({.if_absent = true}); },
                   [&] { tests_tags = is_refused({.if_tag = "0x8D0000000000000"}); }});
  Send("delete", probe, [&] { return client_->Delete(probe); });
  return tests_absence && tests_tags;
}

}  // namespace mlv::storage
