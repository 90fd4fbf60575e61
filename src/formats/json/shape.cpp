#include "formats/json/shape.h"

#include <fmt/format.h>

#include "base/text.h"
#include "formats/column_set.h"
#include "formats/json/record_reader.h"
#include "formats/limits.h"

namespace mlv::formats {
namespace {

constexpr size_t kMostStructFields = 1000;
// Nested keys may outnumber the columns for a while, since an object with very many keys becomes one column of text.
constexpr size_t kMostKeysAtAnyDepth = 10 * kMostColumns;

}  // namespace

void Shape::Add(const JsonNode& node, const RecordContext& record, int depth) {
  using enum JsonNode::Kind;
  if (depth > kDeepestNesting) RefuseDeepRecord(record.bytes, record.offset);
  if (node.Is(kObject)) {
    AddObject(node, record, depth);
  } else if (node.Is(kArray)) {
    if (!element) element = std::make_unique<Shape>();
    for (const JsonNode& item : node.items) element->Add(item, record, depth + 1);
  } else if (node.Is(kString)) {
    if (Trim(node.text).empty() || node.text == record.null_value) return;
    has_strings = true;
    profile.Add(node.text, record.offset, record.dates);
    if (ambiguous_file == nullptr && profile.ambiguous_dates.count > 0) ambiguous_file = &record.file;
  } else if (!node.Is(kNull)) {
    (node.Is(kBoolean) ? has_booleans : has_numbers) = true;
    std::string buffer;
    profile.Add(ScalarTextOf(node, buffer), record.offset, record.dates);
  }
}

void Shape::AddObject(const JsonNode& node, const RecordContext& record, int depth) {
  has_objects = true;
  if (is_dictionary) return;
  ++objects_;
  for (const JsonNode& item : node.items) {
    Shape& field = *fields[IndexOf(item.key, record)];
    if (std::exchange(field.last_seen_, objects_) == objects_) {
      record.bytes.RefuseAt(record.offset, fmt::format("an object has two keys named {}", Quote(item.key)),
                            "Names that differ only in letter case mean one column.");
    }
    field.Add(item, record, depth + 1);
    if (fields.size() > kMostColumns || record.key_count > kMostKeysAtAnyDepth) {
      RefuseOverLimit(
          record.bytes.NameLineAt(record.offset),
          fmt::format("the records have more different keys than the limit of {}", WithThousands(kMostColumns)));
    }
    is_dictionary = depth > 0 && fields.size() > kMostStructFields;
    if (is_dictionary) return;
  }
}

size_t Shape::IndexOf(const std::string& name, const RecordContext& record) {
  if (const auto found = field_indexes.find(name); found != field_indexes.end()) return found->second;
  const size_t index = field_indexes.emplace(NameKey(name), fields.size()).first->second;
  field_indexes.emplace(name, index);
  if (index == fields.size()) {
    Shape& field = *fields.emplace_back(std::make_unique<Shape>());
    field.key = Trim(name).empty() ? "_" : name;
    field.first_file = &record.file;
    ++record.key_count;
  }
  fields[index]->spellings.push_back(name);
  return index;
}

std::string_view ScalarTextOf(const JsonNode& node, std::string& buffer) {
  const size_t exponent = node.Is(JsonNode::Kind::kFloating) ? node.text.find_first_of("eE") : std::string::npos;
  if (exponent == std::string::npos || !IsDigit(node.text[exponent + 1])) return node.text;
  buffer = node.text;
  return buffer.insert(exponent + 1, "+");
}

}  // namespace mlv::formats
