#include <fmt/format.h>

#include "base/error_code.h"
#include "base/text.h"
#include "formats/column_set.h"
#include "formats/formats.h"
#include "formats/json/json_typer.h"

namespace mlv::formats {
namespace {

class JsonInspector {
 public:
  explicit JsonInspector(Inspection& inspection) : inspection_(inspection), dates_(inspection.options()) {}

  void Add(const DataFile& file) {
    const FileBytes bytes(file);
    RecordReader reader(bytes);
    if (reader.done()) inspection_.Note(file, "There are no rows.");
    while (!reader.done()) {
      const JsonPlace start = reader.place();
      while (!reader.done() && reader.place().offset < start.offset + kPieceBytes) {
        const size_t offset = reader.place().offset;
        records_.Add(reader.Read(), {file, bytes, offset, dates_, inspection_.options().null_value, key_count_});
        ++record_count_;
      }
      pieces_.push_back({.file = files_.size(),
                         .start = start.offset,
                         .end = reader.place().offset,
                         .is_in_array = start.is_in_array});
      bytes.Release(reader.place().offset);
      inspection_.Advance(reader.place().offset - start.offset);
    }
    bytes.RequireUnchanged();
    files_.push_back(file);
  }

  Input Finish() {
    ColumnSet columns(inspection_);
    JsonTarget root;
    std::map<size_t, const Shape*> shapes;
    JsonTyper typer(inspection_);
    for (const auto& field : records_.fields) {
      const size_t position = columns.Match(*field->first_file, {field->key}, /*is_sparse=*/true)[0];
      shapes[position] = field.get();
      for (const std::string& spelling : field->spellings) root.child_indexes.emplace(spelling, position);
      typer.Learn(columns.columns()[position].name, *field);
      NoteWrappedRecords(*field);
    }
    for (size_t position = 0; position < columns.columns().size(); ++position) {
      root.child_indexes.emplace(NameKey(columns.columns()[position].name), position);
    }
    columns.Finish();
    const bool rescues = columns.AddExtra(inspection_.options().rescued_column).has_value();
    const Shape absent;
    for (TypedColumn& column : columns.columns()) {
      root.children.push_back(typer.AssignType(column, *shapes.emplace(root.children.size(), &absent).first->second));
      column.type = root.children.back().type;
    }
    const std::vector<bool> needs_check(files_.size(), typer.needs_check());
    const auto feed = std::make_shared<TextFeed>(inspection_, columns.ToSchema(), std::move(files_), std::move(pieces_),
                                                 MakeJsonCursorFactory(std::move(root)));
    if (!rescues) feed->Check(inspection_, needs_check);
    return MakeFedInput(inspection_, feed, typer.conventions());
  }

 private:
  void NoteWrappedRecords(const Shape& field) {
    if (record_count_ != 1 || !field.element || !field.element->has_objects) return;
    inspection_.Note(
        fmt::format("The input is one object, so it gives one row. For a row per item of {0}, select inline({0}).",
                    Quote(StorableName(field.key))));
  }

  Inspection& inspection_;
  DateReader dates_;
  Shape records_;
  int64_t record_count_ = 0;
  size_t key_count_ = 0;
  std::vector<DataFile> files_;
  std::vector<Piece> pieces_;
};

}  // namespace

Input InspectJson(Inspection& inspection, const std::vector<DataFile>& files) {
  if (!inspection.options().corrupt_record_column.empty()) {
    throw Error(ErrorCode::kInvalidProperty, inspection.Option("columnNameOfCorruptRecord") + " is only for CSV");
  }
  JsonInspector inspector(inspection);
  for (const DataFile& file : files) inspector.Add(file);
  return inspector.Finish();
}

}  // namespace mlv::formats
