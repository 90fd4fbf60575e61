#include "engine/index/found_rows.h"

namespace mlv::engine {

class FoundRows::Reader final : public duck::PieceReader {
 public:
  Reader(const File& file, const std::vector<ByteForm>& forms) : file_(file), forms_(forms), rest_(file.rows.view()) {}

  bool Fill(duck::Batch& batch, size_t capacity) override {
    const size_t address = batch.columns.size() - 2;
    for (; batch.size < capacity && !rest_.empty(); ++batch.size) {
      batch.columns[address].SetWide(batch.size, file_.position);
      batch.columns[address + 1].SetWide(batch.size, static_cast<Int128>(ConsumeVarint(rest_)));
      for (size_t column = 0; column < address; ++column)
        ConsumeCell(rest_, forms_[column], batch.columns[column], batch.size);
    }
    return !rest_.empty();
  }

 private:
  const File& file_;
  const std::vector<ByteForm>& forms_;
  std::string_view rest_;
};

FoundRows::FoundRows(Schema columns) : schema_(std::move(columns)) {
  for (const Field& column : schema_) forms_.push_back(ByteFormOf(column.type));
  schema_.push_back({.name = "file", .type = TypeId::kLong});
  schema_.push_back({.name = "row", .type = TypeId::kLong});
}

void FoundRows::Add(int64_t row_number, std::string_view cells) {
  files_.back().rows.AppendVarint(static_cast<uint64_t>(row_number));
  files_.back().rows.Append(cells);
  ++files_.back().row_count;
}

size_t FoundRows::row_count() const {
  size_t count = 0;
  for (const File& file : files_) count += file.row_count;
  return count;
}

std::unique_ptr<duck::PieceReader> FoundRows::Open(size_t piece) const {
  return std::make_unique<Reader>(files_[piece], forms_);
}

}  // namespace mlv::engine
