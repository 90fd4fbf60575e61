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

/// The total sizes of an input's compressed files so far, before and after unpacking. The files share one limit.
struct UnpackingSizes {
  int64_t packed = 0;
  int64_t unpacked = 0;
};

/// The context that the steps of one InspectInput share: the request, temporary files, notes and progress.
class Inspection {
 public:
  /// For workbooks, `request` describes the CSV that they are turned into, and `workbook_options` are the user's own.
  Inspection(duck::Database& database, const InputRequest& request, const ReadOptions* workbook_options = nullptr)
      : database_(database), request_(request), workbook_options_(workbook_options) {}

  duck::Database& database() const { return database_; }
  const InputRequest& request() const { return request_; }
  const ReadOptions& options() const { return request_.options; }
  /// Null unless the files are workbooks.
  const ReadOptions* workbook_options() const { return workbook_options_; }
  const std::shared_ptr<ScratchFolder>& scratch() const { return scratch_; }
  UnpackingSizes& unpacking() { return unpacking_; }

  /// Spells an option as this user would type it.
  std::string Option(std::string_view key, std::string_view value = {}) const {
    return SpellOption(request_.option_style, key, value);
  }
  /// Names the means by which this user gives columns their names and types.
  std::string_view SchemaOption() const {
    return request_.option_style == OptionStyle::kFlags ? "--schema" : "a list of columns";
  }

  void Note(const std::string& sentence) { Note({}, sentence); }
  /// Adds a note about a file. Files that get the same sentence share one note.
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

/// Quotes a value for a message, and cuts it short if it is long.
std::string ShowValue(std::string_view text);

}  // namespace mlv::formats
