#include "formats/inspection.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/text.h"

namespace mlv::formats {

void Inspection::Note(const DataFile& file, const std::string& sentence) {
  const auto [entry, is_new] = remark_indexes_.emplace(sentence, remarks_.size());
  if (is_new) remarks_.push_back({.sentence = sentence, .first_file = file.name});
  ++remarks_[entry->second].count;
}

std::vector<std::string> Inspection::Notes() const {
  std::vector<std::string> notes;
  notes.reserve(remarks_.size());
  for (const Remark& remark : remarks_) {
    const std::string files = remark.first_file.empty() ? "" : NameSomeFiles(remark.first_file, remark.count) + ": ";
    notes.push_back(ToValidUtf8(files + remark.sentence));
  }
  return notes;
}

void Inspection::Advance(size_t bytes) {
  ThrowIfCancelled();
  progress_.done += static_cast<int64_t>(bytes);
  if (request_.progress) request_.progress(progress_);
}

std::string ShowValue(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 60);
  while (length < text.size() && IsUtf8Continuation(text[length])) ++length;
  return QuoteString(text.substr(0, length)) + (length < text.size() ? "..." : "");
}

}  // namespace mlv::formats
