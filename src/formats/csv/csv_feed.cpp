#include "formats/csv/csv_feed.h"

#include "base/json.h"
#include "formats/values/column_typer.h"

namespace mlv::formats {
namespace {

class CsvCursor final : public RowCursor {
 public:
  CsvCursor(const TextFeed& feed, const CsvMapping& mapping, const FileBytes& bytes, const Piece& piece)
      : feed_(feed),
        mapping_(mapping),
        file_(mapping.files[piece.file]),
        bytes_(bytes),
        end_(piece.end),
        reader_(bytes.view().substr(0, file_.layout.end), piece.start, file_.layout.dialect) {}

  bool Next(duck::Batch* batch) override {
    while (reader_.offset() < end_) {
      const CsvRow& row = reader_.Read();
      if (file_.layout.IsBlank(row)) continue;
      StoreRow(row, batch);
      return true;
    }
    return false;
  }

 private:
  void StoreRow(const CsvRow& row, duck::Batch* batch) const {
    const std::optional<size_t>& corrupt_column = mapping_.corrupt_column;
    const std::optional<size_t>& rescued_column = mapping_.rescued_column;
    bool is_malformed = file_.layout.FaultOf(row) != RowFault::kNone;
    if (is_malformed && !corrupt_column) RefuseRow(bytes_, row.start, file_.layout, feed_.option_style());
    Json rescued;
    for (size_t column = 0; column < file_.fields.size(); ++column) {
      if (column == corrupt_column || column == rescued_column) continue;
      const size_t index = file_.fields[column].index;
      const std::string_view text = index < row.fields.size() ? row.fields[index] : std::string_view();
      if (StoreField(text, column, batch)) continue;
      const Field& field = feed_.schema()[column];
      if (rescued_column) {
        rescued[field.name] = text;
        continue;
      }
      if (!corrupt_column) RefuseValue(bytes_, row.start, field.name, field.type, text, feed_.option_style());
      is_malformed = true;
    }
    if (corrupt_column) StoreText(is_malformed ? row.text : std::string_view(), *corrupt_column, batch);
    if (rescued_column) StoreText(rescued.is_null() ? std::string() : Dump(rescued), *rescued_column, batch);
  }

  static void StoreText(std::string_view text, size_t column, duck::Batch* batch) {
    if (batch == nullptr) return;
    if (text.empty()) {
      batch->columns[column].SetNull(batch->size);
    } else {
      batch->columns[column].SetText(batch->size, text);
    }
  }

  /// Stores NULL and returns false for a value that does not fit.
  bool StoreField(std::string_view text, size_t column, duck::Batch* batch) const {
    const DataType& type = feed_.schema()[column].type;
    if (text == feed_.options().null_value) text = {};
    if (text.empty() || IsTextType(type)) {
      StoreText(text, column, batch);
      return true;
    }
    const Scalar value = ReadScalar(text, type, file_.fields[column].spelling, feed_.dates());
    if (batch == nullptr) return value.kind != Scalar::Kind::kInvalid;
    duck::Vector& vector = batch->columns[column];
    if (value.kind == Scalar::Kind::kWide) {
      vector.SetWide(batch->size, value.wide);
    } else if (value.kind == Scalar::Kind::kFloating) {
      vector.SetFloating(batch->size, value.floating);
    } else {
      vector.SetNull(batch->size);
    }
    return value.kind != Scalar::Kind::kInvalid;
  }

  const TextFeed& feed_;
  const CsvMapping& mapping_;
  const CsvFile& file_;
  const FileBytes& bytes_;
  size_t end_;
  RowReader reader_;
};

}  // namespace

CursorFactory MakeCsvCursorFactory(CsvMapping mapping) {
  return [mapping = std::move(mapping)](const TextFeed& feed, const FileBytes& bytes, const Piece& piece) {
    return std::make_unique<CsvCursor>(feed, mapping, bytes, piece);
  };
}

}  // namespace mlv::formats
