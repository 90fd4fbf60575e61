#include "formats/json/strict_parser.h"

#include <simdjson.h>

#include <string>

namespace mlv::formats {
namespace {

namespace ondemand = simdjson::ondemand;

bool ReadJsonValue(ondemand::value value, JsonNode& node, int depth);

JsonNode& ItemAt(JsonNode& node, size_t index) {
  return index < node.items.size() ? node.items[index] : node.items.emplace_back();
}

bool ReadJsonObject(simdjson::simdjson_result<ondemand::object> object, JsonNode& node, int depth) {
  size_t count = 0;
  for (auto field : object) {
    std::string_view key;
    if (field.unescaped_key().get(key) != simdjson::SUCCESS) return false;
    JsonNode& item = ItemAt(node, count++);
    item.key = key;
    if (!ReadJsonValue(field.value().value_unsafe(), item, depth + 1)) return false;
  }
  node.kind = JsonNode::Kind::kObject;
  node.items.resize(count);
  return true;
}

bool ReadJsonArray(simdjson::simdjson_result<ondemand::array> array, JsonNode& node, int depth) {
  size_t count = 0;
  for (auto element : array) {
    if (element.error() != simdjson::SUCCESS) return false;
    if (!ReadJsonValue(element.value_unsafe(), ItemAt(node, count++), depth + 1)) return false;
  }
  node.kind = JsonNode::Kind::kArray;
  node.items.resize(count);
  return true;
}

bool ReadJsonValue(ondemand::value value, JsonNode& node, int depth) {
  constexpr int kDeepest = 500;
  std::string_view text = value.raw_json_token();
  if (text.starts_with('{')) return depth < kDeepest && ReadJsonObject(value.get_object(), node, depth);
  if (text.starts_with('[')) return depth < kDeepest && ReadJsonArray(value.get_array(), node, depth);
  if (text.starts_with('"')) {
    if (value.get_string().get(text) != simdjson::SUCCESS) return false;
    node.kind = JsonNode::Kind::kString;
    node.text = text;
    node.items.clear();
    return true;
  }
  // simdjson would convert a number, and refuse one beyond 64 bits. Its spelling is all that is wanted here.
  std::optional<JsonNode> word = ConsumeJson(text, JsonDialect::kRecords);
  if (!word || word->Is(JsonNode::Kind::kString) || text.find_first_not_of(" \t\r\n") != std::string_view::npos)
    return false;
  node.kind = word->kind;
  node.text = word->text;
  node.items.clear();
  return true;
}

}  // namespace

struct StrictParser::State {
  ondemand::parser parser;
  /// simdjson reads a little past the end of its input, which a mapped file does not allow.
  std::string padded;
};

StrictParser::StrictParser() : state_(std::make_unique<State>()) {}
StrictParser::~StrictParser() = default;

bool StrictParser::Parse(std::string_view text, JsonNode& record) {
  std::string& padded = state_->padded;
  padded.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  ondemand::document document;
  return state_->parser.iterate(padded.data(), text.size(), padded.size()).get(document) == simdjson::SUCCESS &&
         ReadJsonObject(document.get_object(), record, 0) && document.at_end();
}

}  // namespace mlv::formats
