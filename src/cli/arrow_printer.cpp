#include "cli/arrow_printer.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error_code.h"
#include "base/json.h"
#include "cli/exported_columns.h"

namespace mlv::cli {
namespace {

template <typename Number>
void AppendBytesOf(Number number, std::string& bytes) {
  bytes.append(std::bit_cast<std::array<char, sizeof(Number)>>(number).data(), sizeof(Number));
}

void AppendBit(bool bit, size_t position, std::string& bits) {
  if (position % 8 == 0) bits.push_back(0);
  bits.back() = static_cast<char>(static_cast<unsigned char>(bits.back()) | (unsigned{bit} << (position % 8)));
}

/// Arrow keeps a map as a list of its entries.
Schema ChildrenInArrow(const DataType& type) {
  if (!type.Is(TypeId::kMap)) return type.fields();
  const Field entries{.name = "entries", .type = DataType::Struct(type.fields())};
  return {entries};
}

Json FieldsToJson(const Schema& fields) {
  Json list = Json::array();
  for (const Field& field : fields) {
    const std::string type = field.type.ToString();
    list.push_back({{"name", field.name},
                    {"type", type.substr(0, type.find('<'))},
                    {"fields", FieldsToJson(field.type.fields())}});
  }
  return list;
}

class ArrowArray {
 public:
  explicit ArrowArray(DataType type) : type_(std::move(type)) {
    for (const Field& field : ChildrenInArrow(type_)) children_.emplace_back(field.type);
    AppendBytesOf(int32_t{0}, offsets_);
  }

  void Append(const Value& value) {
    AppendBit(!value.is_null(), length_, validity_);
    if (type_.Is(TypeId::kStruct)) {
      for (size_t index = 0; index < children_.size(); ++index)
        children_[index].Append(value.is_null() ? value : value.items()[index]);
    } else if (type_.IsNested()) {
      if (!value.is_null()) std::ranges::for_each(value.items(), [&](const Value& item) { children_[0].Append(item); });
      AppendOffset(children_[0].length_);
    } else {
      AppendFlat(value);
    }
    ++length_;
  }

  size_t CountBytes() const {
    size_t bytes = offsets_.size() + values_.size();
    for (const ArrowArray& child : children_) bytes += child.CountBytes();
    return bytes;
  }

  void Write(std::string& message) const {
    AppendBytesOf(length_, message);
    for (const std::string* buffer : {&validity_, &offsets_, &values_}) {
      AppendBytesOf(buffer->size(), message);
      message.append(*buffer).append((8 - (buffer->size() % 8)) % 8, '\0');
    }
    for (const ArrowArray& child : children_) child.Write(message);
  }

 private:
  void AppendOffset(size_t offset) {
    if (offset > INT32_MAX) throw Error(ErrorCode::kLimitExceeded, "a value of the result is too large for Arrow");
    AppendBytesOf(static_cast<int32_t>(offset), offsets_);
  }

  void AppendFlat(const Value& value) {
    const bool is_null = value.is_null();
    if (type_.Is(TypeId::kString) || type_.Is(TypeId::kBinary)) {
      if (!is_null) values_ += value.text();
      AppendOffset(values_.size());
    } else if (type_.Is(TypeId::kBoolean) || type_.Is(TypeId::kNull)) {
      AppendBit(!is_null && value.boolean(), length_, values_);
    } else if (type_.Is(TypeId::kDecimal)) {
      AppendBytesOf(is_null ? Int128{0} : value.unscaled(), values_);
    } else if (type_.IsFloating()) {
      const double number = is_null ? 0 : value.floating();
      type_.Is(TypeId::kFloat) ? AppendBytesOf(static_cast<float>(number), values_) : AppendBytesOf(number, values_);
    } else {
      // Integers are little-endian, so a narrower one is the first bytes of the 64-bit one.
      AppendBytesOf(is_null ? int64_t{0} : value.integer(), values_);
      values_.resize(values_.size() - sizeof(int64_t) + IntegerBytes());
    }
  }

  size_t IntegerBytes() const {
    if (type_.Is(TypeId::kByte) || type_.Is(TypeId::kShort)) return type_.Is(TypeId::kByte) ? 1 : 2;
    return type_.Is(TypeId::kInt) || type_.Is(TypeId::kDate) ? 4 : 8;
  }

  DataType type_;
  size_t length_ = 0;
  std::string validity_;
  std::string offsets_;
  std::string values_;
  std::vector<ArrowArray> children_;
};

class ArrowPrinter final : public Printer {
 public:
  explicit ArrowPrinter(SendMessage send) : send_(std::move(send)) {}

  void AddRow(const Row& row) override {
    constexpr size_t kRowsPerBatch = 65'536;
    constexpr size_t kBytesPerBatch = size_t{16} << 20U;
    size_t bytes = 0;
    for (size_t column = 0; column < arrays_.size(); ++column) {
      is_text_[column] && !row[column].is_null() ? arrays_[column].Append(Value(Text(row, column)))
                                                 : arrays_[column].Append(row[column]);
      bytes += arrays_[column].CountBytes();
    }
    if (++rows_ == kRowsPerBatch || bytes >= kBytesPerBatch) EndResult();
  }

  void EndResult() override {
    std::string message;
    for (const ArrowArray& array : arrays_) array.Write(message);
    if (rows_ > 0) send_(runs::MessageKind::kRows, message);
    StartBatch();
  }

 private:
  void Begin() override {
    columns_ = ExportedColumns(schema());
    is_text_.clear();
    for (const Field& field : schema()) is_text_.push_back(IsWrittenAsText(field.type));
    send_(runs::MessageKind::kColumns, Dump(FieldsToJson(columns_)));
    StartBatch();
  }

  void StartBatch() {
    rows_ = 0;
    arrays_.clear();
    for (const Field& column : columns_) arrays_.emplace_back(column.type);
  }

  SendMessage send_;
  Schema columns_;
  std::vector<bool> is_text_;
  std::vector<ArrowArray> arrays_;
  size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Printer> MakeArrowPrinter(SendMessage send) { return std::make_unique<ArrowPrinter>(std::move(send)); }

}  // namespace mlv::cli
