#include "formats/text_feed.h"

#include "base/text.h"
#include "duck/database.h"

namespace mlv::formats {

class TextFeed::Reader final : public duck::PieceReader {
 public:
  Reader(const TextFeed& feed, const Piece& piece)
      : feed_(feed),
        piece_(piece),
        label_(ToValidUtf8(feed.files_[piece.file].label)),
        bytes_(feed.files_[piece.file]),
        cursor_(feed.open_cursor_(feed, bytes_, piece)) {}

  bool Fill(duck::Batch& batch, size_t capacity) override {
    for (; batch.size < capacity && cursor_->Next(&batch); ++batch.size) {
      if (feed_.has_path_column_) batch.columns.back().SetText(batch.size, label_);
    }
    bytes_.RequireUnchanged();
    if (batch.size < capacity) feed_.Report(piece_);
    return batch.size == capacity;
  }

  bool CheckRow() { return cursor_->Next(nullptr); }

 private:
  const TextFeed& feed_;
  const Piece& piece_;
  std::string label_;
  FileBytes bytes_;
  std::unique_ptr<RowCursor> cursor_;
};

TextFeed::TextFeed(const Inspection& inspection, Schema schema, std::vector<DataFile> files, std::vector<Piece> pieces,
                   CursorFactory open_cursor)
    : schema_(std::move(schema)),
      files_(std::move(files)),
      pieces_(std::move(pieces)),
      open_cursor_(std::move(open_cursor)),
      has_path_column_(!inspection.request().path_column.empty()),
      options_(inspection.options()),
      option_style_(inspection.request().option_style),
      dates_(options_),
      on_progress_(inspection.request().progress) {
  for (const Piece& piece : pieces_) progress_.total += static_cast<int64_t>(piece.end - piece.start);
}

std::unique_ptr<duck::PieceReader> TextFeed::Open(size_t piece) const {
  return std::make_unique<Reader>(*this, pieces_[piece]);
}

void TextFeed::Check(Inspection& inspection, const std::vector<bool>& needs_check) const {
  inspection.StartStage("checking", progress_.total);
  for (const Piece& piece : pieces_) {
    if (!needs_check[piece.file]) continue;
    for (Reader reader(*this, piece); reader.CheckRow();) {
    }
    inspection.Advance(piece.end - piece.start);
  }
}

void TextFeed::Report(const Piece& piece) const {
  if (!on_progress_) return;
  const std::scoped_lock lock(progress_mutex_);
  if (progress_.done >= progress_.total) progress_.done = 0;
  progress_.done += static_cast<int64_t>(piece.end - piece.start);
  on_progress_(progress_);
}

Input MakeFedInput(Inspection& inspection, const std::shared_ptr<const TextFeed>& feed, std::string conventions) {
  engine::FedRows rows{.feed = feed, .sql = inspection.database().Offer(feed)};
  return {.rows = plan::MakeScan(
              std::make_shared<engine::FileSource>(std::move(rows), feed->schema(), inspection.scratch())),
          .notes = inspection.Notes(),
          .conventions = std::move(conventions)};
}

}  // namespace mlv::formats
