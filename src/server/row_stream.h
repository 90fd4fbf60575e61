#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runs/child_channel.h"
#include "statements/output.h"

// How a worker streams a result of any size: first its columns, and then blocks of rows. The worker encodes each row
// for the client's protocol, as one piece, so that the server only has to pass it on.
namespace mlv::server {

template <typename Number>
void AppendNumber(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <typename Number>
Number TakeNumber(std::string_view& bytes) {
  Number number{};
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

/// A piece is a string of bytes with a 32-bit length before it. TakePiece removes one from the front of `bytes`.
void AppendPiece(std::string& bytes, std::string_view piece);
std::string_view TakePiece(std::string_view& bytes);

Schema DecodeColumns(std::string_view payload);

/// The output of a worker that streams results to the server, each row encoded by `append_row`.
class RowStream final : public statements::Output {
 public:
  using AppendRow = void (*)(std::string& bytes, const Row& row, const Schema& schema, TimeZone zone);

  RowStream(runs::ParentChannel& server, AppendRow append_row) : server_(&server), append_row_(append_row) {}

  /// While `keeps` is false, results are dropped. Notes and warnings are always kept.
  void KeepResults(bool keeps) { keeps_results_ = keeps; }
  /// The notes and warnings that the statements have given.
  const std::vector<std::string>& messages() const { return messages_; }

  void BeginResult(const Schema& schema, TimeZone zone) override;
  void AddRow(const Row& row) override;
  void EndResult() override { SendBlock(); }
  void Note(std::string_view text) override { messages_.emplace_back(text); }
  void Warn(std::string_view text) override { messages_.push_back("warning: " + std::string(text)); }

 private:
  void SendBlock();

  runs::ParentChannel* server_;
  AppendRow append_row_;
  bool keeps_results_ = true;
  Schema schema_;
  TimeZone zone_;
  std::string row_;
  std::string block_;
  std::vector<std::string> messages_;
};

}  // namespace mlv::server
