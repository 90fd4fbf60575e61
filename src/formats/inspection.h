#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/files/data_file.h"
#include "formats/files/scratch_folder.h"
#include "formats/input.h"

namespace mlv::formats {

/// The bytes of an input's compressed files so far, which share one limit.
struct UnpackingSizes {
  int64_t packed = 0;
  int64_t unpacked = 0;
};

/// What the steps of one InspectInput share.
class Inspection {
 public:
  /// For workbooks, `request` is for the CSV that they are turned into, and the user's own options come beside it.
  Inspection(duck::Database& database, const InputRequest& request, const ReadOptions* workbook_options = nullptr)
      : database_(database), request_(request), workbook_options_(workbook_options) {}

  duck::Database& database() const { return database_; }
  const InputRequest& request() const { return request_; }
  const ReadOptions& options() const { return request_.options; }
  /// Null unless the files are workbooks.
  const ReadOptions* workbook_options() const { return workbook_options_; }
  const std::shared_ptr<ScratchFolder>& scratch() const { return scratch_; }
  UnpackingSizes& unpacking() { return unpacking_; }

  /// An option as this user would type it.
  std::string Option(std::string_view key, std::string_view value = {}) const {
    return SpellOption(request_.option_style, key, value);
  }
  /// How this user gives columns their names and types.
  std::string_view SchemaOption() const {
    return request_.option_style == OptionStyle::kFlags ? "--schema" : "a list of columns";
  }

  void Note(const std::string& sentence) { Note({}, sentence); }
  /// Files of which the same is said share one note.
  void Note(const DataFile& file, const std::string& sentence);
  std::vector<std::string> Notes() const;

  void StartStage(std::string_view stage, int64_t bytes) { progress_ = {.stage = stage, .total = bytes}; }
  /// Reports progress, and throws kCancelled once the user has asked to stop.
  void Advance(size_t bytes);

 private:
  struct Remark {
    std::string sentence;
    std::string first_file;
    size_t count = 0;
  };

  duck::Database& database_;
  const InputRequest& request_;
  const ReadOptions* workbook_options_;
  std::shared_ptr<ScratchFolder> scratch_ = std::make_shared<ScratchFolder>();
  UnpackingSizes unpacking_;
  std::vector<Remark> remarks_;
  std::map<std::string, size_t> remark_indexes_;
  Progress progress_;
};

/// A value in quotes for a message, cut short if it is long.
std::string ShowValue(std::string_view text);

}  // namespace mlv::formats
