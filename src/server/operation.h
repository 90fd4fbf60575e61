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

/// What USE, SET and temporary views have left. It is text, so a session can use any worker and outlasts each. Safe to
/// share between threads.
class SavedSession {
 public:
  std::string Get() const;
  /// Throws a Refusal if it is too large.
  void Set(std::string text);

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

/// A job that goes on between its client's requests, which ask how it stands and fetch its rows. Safe to share between
/// threads.
class Operation final : private JobClient {
 public:
  enum class State : uint8_t {
    kWaiting,
    kRunning,
    kReady,  // It has ended, or has filled its buffer. In that case it may still fail while its rows are fetched.
    kFailed,
  };

  struct Order {
    QueryJob job;
    Caller caller;
    std::shared_ptr<SavedSession> session;
    /// It starts when this one has ended. May be null.
    std::shared_ptr<Operation> after;
    /// The client's own limit, beside the server's.
    std::optional<std::chrono::milliseconds> timeout;
    /// Whether the client takes all rows at once, so that they must fit --max-result.
    bool is_fetched_whole = false;
  };

  struct Status {
    State state = State::kWaiting;
    std::optional<Refusal> failure;
    int64_t started_micros = 0;
    /// 0 until it has ended.
    int64_t ended_micros = 0;
    size_t held_bytes = 0;
  };

  struct Page {
    /// The pieces of row_stream.h.
    std::string rows;
    int64_t first_row = 0;
    bool is_last = false;
  };

  Operation(QueryRunner& runner, Order order);
  /// Cancels it, and waits for its end.
  ~Operation() override;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  const std::string& text() const { return text_; }
  /// Waits up to `longest` for it to be ready or to fail.
  Status Await(std::chrono::milliseconds longest = {});
  void Cancel();

  /// These wait until it is ready, and throw its failure. A statement without a result has no columns.
  Schema Columns();
  /// Removes rows, up to a number and some megabytes. A page is empty only if it is the last.
  Page Fetch(int64_t most_rows);
  /// Removes none.
  std::string PeekAtAll();

  int64_t fetched_rows();
  /// The notes and warnings that this has not yet given, or all.
  std::vector<std::string> TakeMessages(bool from_start);

 private:
  void Work(Order order);
  void AwaitEnd(const std::stop_token& cancellation);
  std::optional<Refusal> ReasonToStop() override;
  void Take(runs::ChildMessage& result) override;
  /// The caller holds the mutex for these.
  void AwaitRoom(std::unique_lock<std::mutex>& lock);
  void RequireReady(std::unique_lock<std::mutex>& lock);
  void Stop(const Refusal& reason);

  QueryRunner* runner_;
  std::string text_;
  std::chrono::milliseconds timeout_;
  bool is_fetched_whole_;
  std::stop_source cancellation_;

  // Only its own thread uses these.
  std::unique_ptr<Permit> place_;
  bool has_waiting_place_ = false;
  Stopwatch since_start_;
  int64_t idle_millis_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Status status_;
  std::optional<Refusal> stop_;
  bool has_lost_rows_ = false;
  Schema columns_;
  std::deque<std::string> blocks_;
  /// In the first block.
  size_t offset_ = 0;
  int64_t fetched_rows_ = 0;
  std::vector<std::string> messages_;
  size_t taken_messages_ = 0;

  std::jthread thread_;
};

}  // namespace mlv::server
