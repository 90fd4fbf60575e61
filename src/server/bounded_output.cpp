#include "server/bounded_output.h"

#include "base/text.h"
#include "base/value_text.h"
#include "runs/result_json.h"

namespace mlv::server {
namespace {

std::string RowAsTexts(const Row& row, const Schema& schema, TimeZone zone) {
  Json texts = Json::array();
  for (size_t column = 0; column < row.size(); ++column)
    texts.push_back(row[column].is_null() ? Json() : Json(FormatValue(row[column], schema[column].type, zone)));
  return Dump(texts);
}

}  // namespace

void BoundedOutput::BeginResult(const Schema& schema, TimeZone zone) {
  schema_ = schema;
  zone_ = zone;
  rows_.clear();
  row_count_ = 0;
}

void BoundedOutput::AddRow(const Row& row) {
  const std::string text = (row_count_ == 0 ? "" : ",") + (as_text_ ? RowAsTexts : runs::RowJson)(row, schema_, zone_);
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
  messages_.push_back({{"level", level}, {"text", text}});
}

void CollectedOutput::BeginResult(const Schema& schema, TimeZone /*zone*/) {
  columns = schema;
  rows.clear();
}

SearchedOutput::SearchedOutput(statements::Output& next, std::string_view text) : next_(&next), text_(ToLower(text)) {}

void SearchedOutput::BeginResult(const Schema& schema, TimeZone zone) {
  schema_ = schema;
  zone_ = zone;
  next_->BeginResult(schema, zone);
}

void SearchedOutput::AddRow(const Row& row) {
  bool has_text = text_.empty();
  for (size_t column = 0; column < row.size() && !has_text; ++column)
    has_text = ToLower(FormatValue(row[column], schema_[column].type, zone_)).find(text_) != std::string::npos;
  if (has_text) next_->AddRow(row);
}

}  // namespace mlv::server
