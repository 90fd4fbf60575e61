#include "engine/index/found_rows.h"

namespace mlv::engine {

class FoundRows::Reader final : public duck::PieceReader {
 public:
  explicit Reader(const File& file) : file_(file), rest_(file.rows.view()) {}

  bool Fill(duck::Batch& batch, size_t capacity) override {
    const size_t address = batch.columns.size() - 2;
    for (; batch.size < capacity && !rest_.empty(); ++batch.size) {
      batch.columns[address].SetWide(batch.size, file_.position);
      batch.columns[address + 1].SetWide(batch.size, static_cast<Int128>(ConsumeVarint(rest_)));
      for (const Cell& cell : file_.cells) {
        if (cell.column) {
          ConsumeCell(rest_, cell.form, batch.columns[*cell.column], batch.size);
        } else {
          SkipCell(rest_, cell.form);
        }
      }
    }
    return !rest_.empty();
  }

 private:
  const File& file_;
  std::string_view rest_;
};

FoundRows::FoundRows(Schema columns) : schema_(std::move(columns)) {
  schema_.push_back({.name = "file", .type = TypeId::kLong});
  schema_.push_back({.name = "row", .type = TypeId::kLong});
}

void FoundRows::StartFile(size_t position, std::vector<Cell> cells) {
  files_.push_back({.position = position, .cells = std::move(cells)});
}

void FoundRows::Add(int64_t row_number, std::string_view cells) {
  files_.back().rows.AppendVarint(static_cast<uint64_t>(row_number));
  files_.back().rows.Append(cells);
}

std::unique_ptr<duck::PieceReader> FoundRows::Open(size_t piece) const {
  return std::make_unique<Reader>(files_[piece]);
}

}  // namespace mlv::engine
