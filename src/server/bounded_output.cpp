#include "server/bounded_output.h"

#include "runs/result_json.h"

namespace mlv::server {

void BoundedOutput::BeginResult(const Schema& schema, TimeZone zone) {
  schema_ = schema;
  zone_ = zone;
  rows_.clear();
  row_count_ = 0;
}

void BoundedOutput::AddRow(const Row& row) {
  const std::string text = (row_count_ == 0 ? "" : ",") + runs::RowJson(row, schema_, zone_);
  if (row_count_ == most_rows_ || std::ssize(text) > bytes_left_) {
    Keep(/*is_truncated=*/true);
    throw ResultIsFull();
  }
  rows_ += text;
  bytes_left_ -= std::ssize(text);
  ++row_count_;
}

void BoundedOutput::Keep(bool is_truncated) {
  results_.push_back(fmt::format(R"({{"columns":{},"rows":[{}],"truncated":{}}})", Dump(runs::ColumnsJson(schema_)),
                                 rows_, is_truncated));
}

void BoundedOutput::AddMessage(std::string_view level, std::string_view text) {
  Json& message = messages_.emplace_back();
  message["level"] = level;
  message["text"] = text;
}

}  // namespace mlv::server
