#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "server/query_runner.h"

namespace mlv::server {

/// The state that USE, SET and temporary views leave in a session. It is serialized as text, so that a session can run
/// on any worker and outlive it. Safe to share between threads.
class SavedSession {
 public:
  std::string Get() const;
  /// Throws a Refusal if it is too large.
  void Set(std::string text);

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

/// A job that runs on a thread of its own, across several requests in which the client polls its status and fetches its
/// rows. Thrift, Livy and CSV downloads all use it. Safe to share between threads.
class Operation final : private JobClient {
 public:
  enum class State : uint8_t {
    kWaiting,
    kRunning,
    kReady,  // The job has ended, or has filled its buffer and may still fail while its rows are fetched.
    kFailed,
  };

  struct Parameters {
    QueryJob job;
    Caller caller;
    std::shared_ptr<SavedSession> session;
    /// An operation that must end before this one starts. May be null.
    std::shared_ptr<Operation> after;
    /// The client's timeout, which applies in addition to the server's.
    std::optional<std::chrono::milliseconds> timeout;
    /// Whether the client takes all rows at once, so that they must fit --max-result.
    bool is_fetched_whole = false;
  };

  struct Status {
    State state = State::kWaiting;
    std::optional<Refusal> failure;
    int64_t started_micros = 0;
    /// When the job ended, or 0 until then.
    int64_t ended_micros = 0;
    size_t held_bytes = 0;

    bool has_ended() const { return ended_micros != 0; }
  };

  struct Page {
    /// The encoded rows, each a piece as row_stream.h defines it.
    std::string rows;
    int64_t first_row = 0;
    bool is_last = false;
  };

  Operation(QueryRunner& runner, Parameters parameters);
  /// Cancels the job and waits for its end.
  ~Operation() override;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  const std::string& text() const { return text_; }
  /// Returns the status, after waiting up to `longest` for the job to be ready or to fail.
  Status Await(std::chrono::milliseconds longest = {});
  /// Waits until the job is ready or has failed, and cancels it if the client hangs up meanwhile.
  Status AwaitReady(const std::function<bool()>& has_hung_up);
  void Cancel();

  /// Columns, Fetch and PeekAtAll wait until the job is ready, and throw its failure. A statement without a result has
  /// no columns.
  Schema Columns();
  /// Takes up to `most_rows` rows, and at most a few megabytes. Only the last page can be empty.
  Page Fetch(int64_t most_rows);
  /// Returns all buffered rows without removing them.
  std::string PeekAtAll();

  int64_t fetched_rows();
  /// Returns the notes and warnings that no earlier call has returned, or with `from_start` all of them.
  std::vector<std::string> TakeMessages(bool from_start);

 private:
  void Work(Parameters parameters);
  void AwaitEnd(const std::stop_token& cancellation);
  std::optional<Refusal> ReasonToStop() override;
  void Take(runs::ChildMessage& result) override;
  /// The next three functions require the mutex to be held.
  void AwaitRoom(std::unique_lock<std::mutex>& lock);
  void RequireReady(std::unique_lock<std::mutex>& lock);
  void Stop(const Refusal& reason);

  QueryRunner* runner_;
  std::string text_;
  std::chrono::milliseconds timeout_;
  bool is_fetched_whole_;
  std::stop_source cancellation_;

  // Only the operation's own thread uses the next four members.
  std::unique_ptr<Permit> slot_;
  bool has_waiting_slot_ = false;
  Stopwatch since_start_;
  int64_t idle_millis_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Status status_;
  std::optional<Refusal> stop_;
  bool has_lost_rows_ = false;
  Schema columns_;
  std::deque<std::string> blocks_;
  /// How many bytes of the first block have been fetched.
  size_t offset_ = 0;
  int64_t fetched_rows_ = 0;
  std::vector<std::string> messages_;
  size_t taken_messages_ = 0;

  std::jthread thread_;
};

}  // namespace mlv::server
