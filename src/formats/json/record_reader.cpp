#include "formats/json/record_reader.h"

#include <fmt/format.h>

#include "base/text.h"
#include "formats/files/encoding.h"
#include "formats/inspection.h"
#include "formats/limits.h"

namespace mlv::formats {
namespace {

[[noreturn]] void RefuseJson(const FileBytes& bytes, size_t offset) {
  const std::string_view rest = bytes.view().substr(offset);
  if (rest.empty()) bytes.RefuseAt(offset - 1, "the JSON ends too early", "The file may have been cut short.");
  const std::string_view line = rest.substr(0, rest.substr(0, 100).find_first_of("\r\n"));
  bytes.RefuseAt(
      offset,
      Cause::EndingIn("this is not valid JSON", ", at " + (line.empty() ? "the end of the line" : ShowValue(line)), ""),
      "JSON has no comments, no comma after the last item, and no line break within a string.");
}

/// Returns the offset just after the string whose opening quote is at `start`.
size_t EndOfJsonString(std::string_view text, size_t start) {
  for (size_t quote = start;;) {
    quote = text.find(text[start], quote + 1);
    if (quote == std::string_view::npos) return text.size();
    const size_t backslashes = quote - 1 - text.find_last_not_of('\\', quote - 1);
    if (backslashes % 2 == 0) return quote + 1;
  }
}

/// Checks the limits of the record at `offset` without building its tree. Whether it is valid JSON is left open.
void RequireRecordWithinLimits(const FileBytes& bytes, size_t offset) {
  constexpr int kDeepestParsed = 1000;
  const char* hint = "Write each row as an object of its own, one after another or in an array at the top.";
  const std::string_view text = bytes.view().substr(offset, kLongestRow + 1);
  int depth = 0;
  int64_t values = 0;
  size_t length = 0;
  do {
    const char byte = text[length];
    length = byte == '"' || byte == '\'' ? EndOfJsonString(text, length) : length + 1;
    const bool opens = byte == '{' || byte == '[';
    if (opens && ++depth > kDeepestParsed) RefuseDeepRecord(bytes, offset);
    if (byte == '}' || byte == ']') --depth;
    if ((opens || byte == ',') && ++values > kMostValuesInRecord) {
      RefuseOverLimit(bytes.NameLineAt(offset),
                      "the object has more values than the limit of " + WithThousands(kMostValuesInRecord), hint);
    }
  } while (depth > 0 && length < text.size());
  if (length <= kLongestRow) return;
  RefuseOverLimit(bytes.NameLineAt(offset),
                  fmt::format("the object is longer than the limit of {} MB", kLongestRowMegabytes), hint);
}

// Nearly every record ends within this many bytes, and so is far from the limits.
constexpr size_t kShortRecord = size_t{1} << 20U;

/// Returns the object at the front of `text`, judged by its braces alone, or an empty view if it does not end there.
std::string_view LeadingObject(std::string_view text) {
  int depth = 0;
  for (size_t length = 0; length < text.size();) {
    const char byte = text[length];
    if (byte == '\'') break;
    length = byte == '"' ? EndOfJsonString(text, length) : length + 1;
    if (byte == '{') ++depth;
    if (byte == '}' && --depth == 0) return text.substr(0, length);
  }
  return {};
}

/// Reads what Spark allows beyond the standard, such as single quotes, and finds the place of a fault. Moves `offset`
/// past the value, or to the fault if there is one.
std::optional<JsonNode> ParseLeniently(const FileBytes& bytes, size_t& offset) {
  const size_t start = offset;
  const auto parse = [&](size_t longest) {
    std::string_view rest = bytes.view().substr(start, longest);
    std::optional<JsonNode> record = ConsumeJson(rest, JsonDialect::kRecords);
    offset = static_cast<size_t>(rest.data() - bytes.view().data());
    return record;
  };
  if (std::optional<JsonNode> record = parse(kShortRecord)) return record;
  // A fault well before the end of those bytes is not due to the cut, and may have put the brackets out of step.
  const bool may_be_cut = offset - start > kShortRecord / 2;
  const bool may_be_deep = offset > start && (bytes.view()[offset - 1] == '[' || bytes.view()[offset - 1] == '{');
  if (may_be_cut || may_be_deep) RequireRecordWithinLimits(bytes, start);
  return may_be_cut ? parse(kLongestRow) : std::nullopt;
}

void AppendJsonString(std::string& json, std::string_view text) {
  json += '"';
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(byte));
      continue;
    }
    if (byte == '"' || byte == '\\') json += '\\';
    json += byte;
  }
  json += '"';
}

void AppendJson(std::string& json, const JsonNode& node) {
  const bool is_object = node.Is(JsonNode::Kind::kObject);
  if (node.Is(JsonNode::Kind::kString)) {
    AppendJsonString(json, node.text);
  } else if (!is_object && !node.Is(JsonNode::Kind::kArray)) {
    json += node.text;
  } else {
    json += is_object ? '{' : '[';
    for (const JsonNode& item : node.items) {
      if (&item != node.items.data()) json += ',';
      if (is_object) {
        AppendJsonString(json, item.key);
        json += ':';
      }
      AppendJson(json, item);
    }
    json += is_object ? '}' : ']';
  }
}

}  // namespace

RecordReader::RecordReader(const FileBytes& bytes) : RecordReader(bytes, {.offset = StartOfText(bytes.view())}) {
  FindRecord();
}

const JsonNode& RecordReader::Read() {
  const size_t start = place_.offset;
  const std::string_view rest = bytes_.view().substr(start);
  if (!rest.starts_with('{') && std::string_view("[\"-0123456789tfn").find(rest[0]) != std::string_view::npos) {
    bytes_.RefuseAt(place_.offset, "a row must be a JSON object, whose keys name the columns");
  }
  if (const std::string_view object = LeadingObject(rest.substr(0, kShortRecord)); parser_.Parse(object, record_)) {
    place_.offset += object.size();
  } else {
    std::optional<JsonNode> record = ParseLeniently(bytes_, place_.offset);
    if (!record) RefuseJson(bytes_, place_.offset);
    if (!record->Is(JsonNode::Kind::kObject)) RefuseJson(bytes_, start);
    record_ = *std::move(record);
  }
  if (place_.is_in_array && !Accept(',')) {
    if (!Accept(']')) RefuseJson(bytes_, place_.offset);
    place_.is_in_array = false;
  }
  FindRecord();
  return record_;
}

bool RecordReader::Accept(char mark) {
  const std::string_view bytes = bytes_.view();
  place_.offset = std::min(bytes.find_first_not_of(" \t\r\n", place_.offset), bytes.size());
  if (done() || bytes[place_.offset] != mark) return false;
  ++place_.offset;
  return true;
}

void RecordReader::FindRecord() {
  while (Accept(place_.is_in_array ? ']' : '[')) place_.is_in_array = !place_.is_in_array;
  if (done() && place_.is_in_array) RefuseJson(bytes_, place_.offset);
}

void RefuseDeepRecord(const FileBytes& bytes, size_t offset) {
  RefuseOverLimit(bytes.NameLineAt(offset),
                  fmt::format("values are nested deeper than the limit of {}", kDeepestNesting));
}

std::string JsonTextOf(const JsonNode& node) {
  std::string json;
  AppendJson(json, node);
  return json;
}

}  // namespace mlv::formats
