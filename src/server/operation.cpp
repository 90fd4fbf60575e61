#include "server/operation.h"

#include <algorithm>
#include <utility>

#include "base/error_code.h"
#include "server/row_stream.h"

namespace mlv::server {
namespace {

/// The worker waits while this many bytes of rows are unfetched.
constexpr size_t kBufferBytes = size_t{2} << 20U;
constexpr size_t kPageBytes = size_t{8} << 20U;
/// How long a worker waits for its client to fetch: long if it holds a waiting slot, and short if it holds a compute
/// slot that other jobs need.
constexpr std::chrono::seconds kLongWaitForClient{1800};
constexpr std::chrono::seconds kShortWaitForClient{30};

Refusal ResultIsTooLarge(int64_t most_bytes) {
  return Refusal(Error({.code = ErrorCode::kLimitExceeded,
                        .message = fmt::format("the result has more than {} bytes", most_bytes),
                        .hint = "Ask for less, or connect by Thrift. The server's --max-result sets this limit."}));
}

}  // namespace

std::string SavedSession::Get() const {
  const std::scoped_lock lock(mutex_);
  return text_;
}

void SavedSession::Set(std::string text) {
  constexpr size_t kMostBytes = 1'000'000;
  if (text.size() > kMostBytes) {
    throw Refusal(Error({.code = ErrorCode::kLimitExceeded,
                         .message = "the statements ran, but their settings and temporary views are not kept, since a "
                                    "session has at most 1 MB of them",
                         .hint = "Drop some temporary views."}));
  }
  const std::scoped_lock lock(mutex_);
  text_ = std::move(text);
}

Operation::Operation(QueryRunner& runner, Parameters parameters)
    : runner_(&runner),
      text_(parameters.job.text),
      timeout_(std::min(runner.limits().statement_time, parameters.timeout.value_or(runner.limits().statement_time))),
      is_fetched_whole_(parameters.is_fetched_whole),
      status_{.started_micros = NowMicros()},
      thread_(&Operation::Work, this, std::move(parameters)) {}

Operation::~Operation() { Cancel(); }

void Operation::Work(Parameters parameters) {
  std::optional<Refusal> failure;
  std::vector<std::string> messages;
  bool has_written = false;
  try {
    if (parameters.after) std::exchange(parameters.after, nullptr)->AwaitEnd(cancellation_.get_token());
    slot_ = std::make_unique<Permit>(runner_->compute_slots(), cancellation_.get_token());
    since_start_ = {};
    if (const std::optional<Refusal> reason = ReasonToStop()) throw Refusal(*reason);
    parameters.job.session = parameters.session->Get();
    const Answer answer = runner_->Run(std::move(parameters.job), parameters.caller, *this);
    if (answer.session) parameters.session->Set(*answer.session);
    if (answer.response.status >= 400) throw RefusalOf(answer.response);
    has_written = answer.activity.may_have_written;
    Json::parse(answer.response.body).get_to(messages);
  } catch (const std::exception&) {
    failure = CurrentRefusal();
  }
  slot_.reset();
  const std::scoped_lock lock(mutex_);
  // A statement that changed the lake before it could be stopped stays done, so the client must be told of its success.
  const bool is_done = !failure && !has_lost_rows_ && (columns_.empty() || has_written);
  if (stop_ && !is_done) failure = stop_;
  if (failure) blocks_.clear();
  status_ = {.state = failure ? State::kFailed : State::kReady,
             .failure = failure,
             .started_micros = status_.started_micros,
             .ended_micros = NowMicros(),
             .held_bytes = failure ? 0 : status_.held_bytes};
  messages_ = std::move(messages);
  changed_.notify_all();
}

void Operation::AwaitEnd(const std::stop_token& cancellation) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, cancellation, [this] { return status_.has_ended(); });
}

void Operation::Stop(const Refusal& reason) {
  if (!stop_) stop_ = reason;
  changed_.notify_all();
}

void Operation::Cancel() {
  {
    const std::scoped_lock lock(mutex_);
    Stop(Refusal(Error(ErrorCode::kCancelled, "the statement was cancelled")));
  }
  cancellation_.request_stop();
}

std::optional<Refusal> Operation::ReasonToStop() {
  const std::scoped_lock lock(mutex_);
  if (status_.state == State::kWaiting) status_.state = State::kRunning;
  if (since_start_.ElapsedMillis() - idle_millis_ > timeout_.count()) {
    Stop(Refusal(400, "MLV_QUERY_TIMEOUT",
                 fmt::format("the statement took more than {} s", static_cast<double>(timeout_.count()) / 1000),
                 "Raise the client's timeout, or the server's --statement-timeout."));
  }
  return stop_;
}

void Operation::Take(runs::ChildMessage& result) {
  std::unique_lock lock(mutex_);
  if (result.kind == runs::MessageKind::kColumns) {
    columns_ = DecodeColumns(result.payload);
    return;
  }
  has_lost_rows_ = has_lost_rows_ || (stop_ && status_.held_bytes >= kBufferBytes);
  if (has_lost_rows_) return;
  status_.held_bytes += result.payload.size();
  blocks_.push_back(std::move(result.payload));
  changed_.notify_all();
  if (!is_fetched_whole_) {
    AwaitRoom(lock);
  } else if (std::cmp_greater(status_.held_bytes, runner_->limits().result_bytes)) {
    has_lost_rows_ = true;
    Stop(ResultIsTooLarge(runner_->limits().result_bytes));
  }
}

// A tool may show the first rows of a large result and leave it open. That must not keep other jobs from running, so
// the operation trades its compute slot for a waiting slot.
void Operation::AwaitRoom(std::unique_lock<std::mutex>& lock) {
  const auto can_go_on = [this] { return stop_ || status_.held_bytes < kBufferBytes; };
  if (can_go_on()) return;
  status_.state = State::kReady;
  const Stopwatch waited;
  while (!changed_.wait_for(lock, std::chrono::milliseconds(100), can_go_on)) {
    if (std::unique_ptr<Permit> other = has_waiting_slot_ ? nullptr : runner_->waiting_slots().TryTake()) {
      slot_ = std::move(other);
      has_waiting_slot_ = true;
    }
    const std::chrono::seconds longest = has_waiting_slot_ ? kLongWaitForClient : kShortWaitForClient;
    if (std::chrono::milliseconds(waited.ElapsedMillis()) > longest) {
      Stop(Refusal(400, "MLV_RESULT_EXPIRED", fmt::format("no rows were fetched for {} s", longest.count()),
                   "Run the query again."));
    }
  }
  idle_millis_ += waited.ElapsedMillis();
}

Operation::Status Operation::Await(std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, longest, [this] { return status_.state >= State::kReady; });
  return status_;
}

Operation::Status Operation::AwaitReady(const std::function<bool()>& has_hung_up) {
  while (true) {
    Status status = Await(std::chrono::milliseconds(100));
    if (status.state >= State::kReady) return status;
    if (has_hung_up()) Cancel();
  }
}

void Operation::RequireReady(std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [this] { return status_.state >= State::kReady; });
  if (status_.failure) throw Refusal(*status_.failure);
}

Schema Operation::Columns() {
  std::unique_lock lock(mutex_);
  RequireReady(lock);
  return columns_;
}

Operation::Page Operation::Fetch(int64_t most_rows) {
  std::unique_lock lock(mutex_);
  RequireReady(lock);
  Page page{.first_row = fetched_rows_};
  while (fetched_rows_ - page.first_row < most_rows && page.rows.size() < kPageBytes) {
    changed_.wait(lock, [this] { return !blocks_.empty() || status_.has_ended(); });
    RequireReady(lock);
    if (blocks_.empty()) break;
    std::string_view rest = std::string_view(blocks_.front()).substr(offset_);
    for (; !rest.empty() && fetched_rows_ - page.first_row < most_rows; ++fetched_rows_)
      AppendPiece(page.rows, TakePiece(rest));
    offset_ = blocks_.front().size() - rest.size();
    if (!rest.empty()) break;
    status_.held_bytes -= std::exchange(offset_, 0);
    blocks_.pop_front();
    changed_.notify_all();
  }
  page.is_last = blocks_.empty() && status_.has_ended();
  return page;
}

std::string Operation::PeekAtAll() {
  std::unique_lock lock(mutex_);
  RequireReady(lock);
  std::string rows;
  for (const std::string& block : blocks_) rows += block;
  return rows;
}

int64_t Operation::fetched_rows() {
  const std::scoped_lock lock(mutex_);
  return fetched_rows_;
}

std::vector<std::string> Operation::TakeMessages(bool from_start) {
  const std::scoped_lock lock(mutex_);
  const size_t first = from_start ? 0 : taken_messages_;
  taken_messages_ = messages_.size();
  return {messages_.begin() + static_cast<ptrdiff_t>(first), messages_.end()};
}

}  // namespace mlv::server
