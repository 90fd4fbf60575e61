#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/replies.h"
#include "statements/output.h"

namespace mlv::server {

/// Thrown through a statement to stop it, once its result has no room for another row.
struct ResultIsFull : std::exception {};

template <typename Work>
void UntilFull(Work work) {
  try {
    work();
  } catch (const ResultIsFull&) {
    return;
  }
}

/// Collects results as JSON, with a limit on the rows of each result and on the bytes of all together.
class BoundedOutput final : public statements::Output {
 public:
  /// With `as_text`, numbers are written as strings too, for clients that would lose digits of a JSON number.
  BoundedOutput(int64_t most_rows, int64_t most_bytes, bool as_text)
      : most_rows_(most_rows), bytes_left_(most_bytes), as_text_(as_text) {}

  void BeginResult(const Schema& schema, TimeZone zone) override;
  /// If the row does not fit, ends the result as truncated and throws ResultIsFull.
  void AddRow(const Row& row) override;
  void EndResult() override { Keep(/*is_truncated=*/false); }
  void Note(std::string_view text) override { AddMessage("note", text); }
  void Warn(std::string_view text) override { AddMessage("warning", text); }

  /// The results that have ended, each as the text of a JSON object.
  const std::vector<std::string>& results() const { return results_; }
  const Json& messages() const { return messages_; }

 private:
  void Keep(bool is_truncated);
  void AddMessage(std::string_view level, std::string_view text);

  int64_t most_rows_;
  int64_t bytes_left_;
  bool as_text_;
  std::vector<std::string> results_;
  Json messages_ = Json::array();

  Schema schema_;
  TimeZone zone_;
  std::string rows_;
  int64_t row_count_ = 0;
};

/// Keeps the whole of the last result, which must be small. Notes and warnings are dropped.
struct CollectedOutput final : statements::Output {
  void BeginResult(const Schema& schema, TimeZone zone) override;
  void AddRow(const Row& row) override { rows.push_back(row); }
  void EndResult() override {}
  void Note(std::string_view /*text*/) override {}
  void Warn(std::string_view /*text*/) override {}

  Schema columns;
  std::vector<Row> rows;
};

/// Forwards only the rows in which some value contains `text`, ignoring case. An empty text matches every row.
class SearchedOutput final : public statements::Output {
 public:
  SearchedOutput(statements::Output& next, std::string_view text);

  void BeginResult(const Schema& schema, TimeZone zone) override;
  void AddRow(const Row& row) override;
  void EndResult() override { next_->EndResult(); }
  void Note(std::string_view text) override { next_->Note(text); }
  void Warn(std::string_view text) override { next_->Warn(text); }

 private:
  statements::Output* next_;
  std::string text_;
  Schema schema_;
  TimeZone zone_;
};

}  // namespace mlv::server
