#include "formats/files/unpack.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/append.h"
#include "base/text.h"
#include "formats/excel/sheet_text.h"
#include "formats/excel/workbook.h"
#include "formats/files/compression.h"
#include "formats/files/zip_archive.h"
#include "formats/input_files.h"
#include "formats/limits.h"

namespace mlv::formats {
namespace {

/// Finds a row that is over the limit while a file is unpacked, before the rest of it takes up the disk.
class RowLengthCheck {
 public:
  /// Returns false once the text has run on for too long without a byte that could end a row of CSV or JSON.
  bool Accepts(std::string_view bytes) {
    if (!is_parquet_ && !bytes.empty()) is_parquet_ = bytes.starts_with("PAR1");
    const bool has_end = std::ranges::any_of(std::array{'\n', '\r', '}'},
                                             [&](char end) { return bytes.find(end) != std::string_view::npos; });
    length_ = has_end ? 0 : length_ + bytes.size();
    return is_parquet_ == true || length_ <= kLongestRow;
  }

 private:
  std::optional<bool> is_parquet_;
  size_t length_ = 0;
};

bool IsZip(std::string_view content) { return content.starts_with("PK\x03\x04") || content.starts_with("PK\x05\x06"); }

void RefuseUnknownPacking(const DataFile& file, std::string_view content) {
  constexpr size_t kTarMarkOffset = 257;
  if (content.starts_with("\xD0\xCF\x11\xE0"))
    RefuseFile(file.name, "this is a workbook in the old format, or one with a password",
               "Save it as .xlsx without a password, or as CSV.");
  if (content.size() > kTarMarkOffset && content[kTarMarkOffset - 1] == '\0' &&
      content.substr(kTarMarkOffset).starts_with("ustar")) {
    RefuseFile(file.name, "this is a tar archive", "Unpack it, and name the folder.");
  }
  // Some writers name a Parquet file after the codec of its pages.
  if (const std::string codec = UnknownCodecOf(file.name); !codec.empty() && !content.starts_with("PAR1")) {
    RefuseFile(file.name, fmt::format("the file is compressed with {}, which cannot be read", codec),
               "Unpack it, or have it written with gzip, zstd, bzip2 or xz.");
  }
}

DataFile WriteCopy(Inspection& inspection, const std::string& name, const std::string& label,
                   const std::function<void(const ByteSink&)>& produce) {
  UnpackingSizes& sizes = inspection.unpacking();
  RowLengthCheck row_length;
  const auto require_within_limits = [&](std::string_view bytes) {
    if (!row_length.Accepts(bytes)) {
      RefuseOverLimit(name, fmt::format("a row is longer than the limit of {} MB", kLongestRowMegabytes));
    }
    sizes.unpacked += std::ssize(bytes);
    if (sizes.unpacked <= (kFreeUnpackedGigabytes << 30U) + (kHighestUnpackingRatio * sizes.packed)) return;
    RefuseOverLimit(name,
                    fmt::format("the input unpacks to more than the limit of {} GB plus {} times its size",
                                kFreeUnpackedGigabytes, kHighestUnpackingRatio),
                    "If it is meant to be so large, unpack it first.");
  };
  std::string path = inspection.scratch()->Write([&](const ByteSink& sink) {
    produce([&](std::string_view bytes) {
      inspection.Advance(0);
      require_within_limits(bytes);
      sink(bytes);
    });
  });
  return MakeDataFile(std::move(path), name, label);
}

bool IsHiddenMember(std::string_view path) {
  return std::ranges::any_of(Split(path, '/'),
                             [](std::string_view name) { return name != "." && name != ".." && IsHiddenName(name); });
}

std::vector<DataFile> ExtractDataFiles(Inspection& inspection, const DataFile& file) {
  const ZipArchive archive(file);
  const std::vector<std::string> names = archive.Names();
  if (std::ranges::count(names, kWorkbookPart) > 0) {
    if (inspection.workbook_options() == nullptr)
      RefuseFile(file.name, "this is a workbook",
                 fmt::format("Read workbooks on their own, with {}.", inspection.Option("format", "excel")));
    return {WriteCopy(inspection, file.name, file.label,
                      [&](const ByteSink& sink) { WriteSheetAsCsv(inspection, file, archive, sink); })};
  }
  if (std::ranges::count(names, "[Content_Types].xml") + std::ranges::count(names, "mimetype") > 0)
    RefuseFile(file.name, "this is a workbook or a document", "Save the sheet as .xlsx or CSV.");
  std::vector<DataFile> members;
  for (size_t index = 0; index < names.size(); ++index) {
    if (names[index].ends_with('/') || IsHiddenName(names[index])) continue;
    if (IsHiddenMember(names[index])) {
      inspection.Note(file, fmt::format("Left out {}, which is in a hidden folder.", names[index]));
      continue;
    }
    if (names.size() > 1 && !IsDataFile(names[index], inspection.options().format)) {
      inspection.Note(file, fmt::format("Left out {}, which is not named as data.", names[index]));
      continue;
    }
    const std::string name = fmt::format("{}/{}", file.name, names[index]);
    members.push_back(
        WriteCopy(inspection, name, file.label, [&](const ByteSink& sink) { archive.Extract(index, name, sink); }));
  }
  if (members.empty()) {
    RefuseFile(file.name, "the ZIP archive holds no data file",
               fmt::format("If it has some with other extensions, give {}.", inspection.Option("format")));
  }
  return members;
}

std::vector<DataFile> UnpackOneLayer(Inspection& inspection, const DataFile& file, const FileBytes& bytes) {
  if (IsZip(bytes.view())) return ExtractDataFiles(inspection, file);
  return {WriteCopy(inspection, file.name, file.label, [&](const ByteSink& sink) {
    if (Decompress(bytes, sink)) return;
    bytes.RequireUnchanged();
    RefuseFile(file.name, "the compressed file is damaged or cut short");
  })};
}

std::vector<DataFile> UnpackLayers(Inspection& inspection, const DataFile& file, int depth) {
  constexpr int kMostLayers = 3;
  if (depth > kMostLayers) RefuseFile(file.name, "archives are nested too deeply", "Unpack it first.");
  const FileBytes bytes(file);
  if (!IsZip(bytes.view()) && !IsCompressed(bytes.view())) {
    RefuseUnknownPacking(file, bytes.view());
    return {file};
  }
  if (depth == 0) inspection.unpacking().packed += std::ssize(bytes.view());
  std::vector<DataFile> files;
  for (const DataFile& inner : UnpackOneLayer(inspection, file, bytes))
    Append(files, UnpackLayers(inspection, inner, depth + 1));
  bytes.RequireUnchanged();
  return files;
}

}  // namespace

std::vector<DataFile> Unpack(Inspection& inspection, const DataFile& file) { return UnpackLayers(inspection, file, 0); }

}  // namespace mlv::formats
