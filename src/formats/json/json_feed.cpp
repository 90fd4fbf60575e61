#include "formats/json/json_feed.h"

#include <fmt/format.h>

#include <set>

#include "base/json.h"
#include "base/text.h"
#include "formats/column_set.h"
#include "formats/json/shape.h"
#include "formats/values/column_typer.h"

namespace mlv::formats {
namespace {

class JsonCursor final : public RowCursor {
 public:
  JsonCursor(const TextFeed& feed, const JsonTarget& root, const FileBytes& bytes, const Piece& piece)
      : feed_(feed),
        root_(root),
        bytes_(bytes),
        end_(piece.end),
        reader_(bytes, {.offset = piece.start, .is_in_array = piece.is_in_array}) {}

  bool Next(duck::Batch* batch) override {
    offset_ = reader_.place().offset;
    if (offset_ >= end_) return false;
    rescued_ = nullptr;
    const Value row = ConvertStruct(reader_.Read(), root_);
    for (size_t column = 0; batch != nullptr && column < row.items().size(); ++column) {
      // The column of rescued values is the last.
      const bool is_rescued = !rescued_.is_null() && column + 1 == row.items().size();
      batch->columns[column].Set(batch->size, is_rescued ? Value(Dump(rescued_)) : row.items()[column]);
    }
    return true;
  }

 private:
  using Kind = JsonNode::Kind;

  Value Convert(const JsonNode& node, const JsonTarget& target) {
    const DataType& type = target.type;
    const bool is_string = node.Is(Kind::kString);
    if (node.Is(Kind::kNull) || (is_string && !node.text.empty() && node.text == feed_.options().null_value)) return {};
    if (IsTextType(type)) return Value(TextOf(node));
    if (node.Is(Kind::kObject) && type.Is(TypeId::kStruct)) return ConvertStruct(node, target);
    if (node.Is(Kind::kObject) && type.Is(TypeId::kMap)) return ConvertMap(node, target);
    if (node.Is(Kind::kObject) || (node.Is(Kind::kArray) && !type.Is(TypeId::kArray)))
      return RescueOrRefuse(node, target);
    if (!node.Is(Kind::kArray)) return ConvertScalar(node, target);
    Value::Items items;
    items.reserve(node.items.size());
    for (const JsonNode& item : node.items) items.push_back(Convert(item, target.children[0]));
    return Value(std::move(items));
  }

  Value ConvertStruct(const JsonNode& node, const JsonTarget& target) {
    Value::Items items(target.children.size());
    for (const JsonNode& item : node.items) {
      auto found = target.child_indexes.find(item.key);
      if (found == target.child_indexes.end()) found = target.child_indexes.find(NameKey(item.key));
      if (found != target.child_indexes.end()) {
        items[found->second] = Convert(item, target.children[found->second]);
      } else if (!item.Is(Kind::kNull) && Rescues()) {
        Rescue(target.name + "." + item.key, item);
      } else if (!item.Is(Kind::kNull)) {
        bytes_.RefuseAt(offset_, fmt::format("column {} is {}, which has no field {}", Quote(target.name),
                                             target.type.ToSql(), Quote(item.key)));
      }
    }
    return Value(std::move(items));
  }

  Value ConvertMap(const JsonNode& node, const JsonTarget& target) {
    Value::Items entries;
    std::set<std::string_view> keys;
    for (const JsonNode& item : node.items) {
      if (!target.type.key().Is(TypeId::kString) || !keys.insert(item.key).second) return RescueOrRefuse(node, target);
      entries.emplace_back(Value::Items{Value(item.key), Convert(item, target.children[1])});
    }
    return Value(std::move(entries));
  }

  Value ConvertScalar(const JsonNode& node, const JsonTarget& target) {
    std::string buffer;
    const Scalar value = ReadScalar(ScalarTextOf(node, buffer), target.type, target.spelling, feed_.dates());
    if (value.kind == Scalar::Kind::kInvalid) return RescueOrRefuse(node, target);
    if (value.kind == Scalar::Kind::kNull) return {};
    if (value.kind == Scalar::Kind::kFloating) return Value(value.floating);
    if (target.type.Is(TypeId::kBoolean)) return Value(value.wide != 0);
    return target.type.Is(TypeId::kDecimal) ? Value::Decimal(value.wide) : Value(static_cast<int64_t>(value.wide));
  }

  static std::string TextOf(const JsonNode& node) { return node.Is(Kind::kString) ? node.text : JsonTextOf(node); }
  bool Rescues() const { return !feed_.options().rescued_column.empty(); }

  /// Adds a value to the rescued ones. The elements of an array share one name, so a second value makes a list.
  void Rescue(const std::string& name, const JsonNode& node) {
    Json& entry = rescued_[name];
    if (entry.is_string()) entry = Json::array({entry});
    if (entry.is_array()) {
      entry.push_back(TextOf(node));
    } else {
      entry = TextOf(node);
    }
  }

  /// Rescues a value that does not fit and gives NULL in its place, or else throws.
  Value RescueOrRefuse(const JsonNode& node, const JsonTarget& target) {
    if (!Rescues()) RefuseValue(bytes_, offset_, target.name, target.type, TextOf(node), feed_.option_style());
    Rescue(target.name, node);
    return {};
  }

  const TextFeed& feed_;
  const JsonTarget& root_;
  const FileBytes& bytes_;
  size_t end_;
  RecordReader reader_;
  /// Where the record that is being converted starts in the file.
  size_t offset_ = 0;
  /// The values of that record which fit no column, or null.
  Json rescued_;
};

}  // namespace

CursorFactory MakeJsonCursorFactory(JsonTarget root) {
  return [root = std::move(root)](const TextFeed& feed, const FileBytes& bytes, const Piece& piece) {
    return std::make_unique<JsonCursor>(feed, root, bytes, piece);
  };
}

}  // namespace mlv::formats
