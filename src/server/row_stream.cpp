#include "server/row_stream.h"

#include "base/error_code.h"
#include "base/json.h"
#include "sql/parser.h"

namespace mlv::server {
namespace {

constexpr size_t kBlockBytes = size_t{128} << 10U;
constexpr size_t kMostBytesOfRow = 100'000'000;

}  // namespace

void AppendPiece(std::string& bytes, std::string_view piece) {
  AppendNumber(bytes, static_cast<uint32_t>(piece.size()));
  bytes += piece;
}

std::string_view TakePiece(std::string_view& bytes) {
  const auto size = TakeNumber<uint32_t>(bytes);
  const std::string_view piece = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return piece;
}

Schema DecodeColumns(std::string_view payload) {
  Schema schema;
  for (const Json& column : Json::parse(payload)) {
    schema.push_back({.name = TextAt(column, "name"),
                      .type = sql::ParseDataType(TextAt(column, "type")),
                      .nullable = IsTrueAt(column, {"nullable"})});
  }
  return schema;
}

void RowStream::BeginResult(const Schema& schema, TimeZone zone) {
  if (!keeps_results_) return;
  schema_ = schema;
  zone_ = zone;
  Json columns = Json::array();
  for (const Field& column : schema)
    columns.push_back({{"name", column.name}, {"type", column.type.ToSql()}, {"nullable", column.nullable}});
  server_->Send(runs::MessageKind::kColumns, Dump(columns));
}

void RowStream::AddRow(const Row& row) {
  if (!keeps_results_) return;
  row_.clear();
  append_row_(row_, row, schema_, zone_);
  if (row_.size() > kMostBytesOfRow) throw Error(ErrorCode::kLimitExceeded, "a row of the result has more than 100 MB");
  AppendPiece(block_, row_);
  if (block_.size() >= kBlockBytes) SendBlock();
}

void RowStream::SendBlock() {
  if (!block_.empty()) server_->Send(runs::MessageKind::kRows, block_);
  block_.clear();
}

}  // namespace mlv::server
