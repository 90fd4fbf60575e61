#include "formats/files/encoding.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.h"
#include "formats/inspection.h"

namespace mlv::formats {
namespace {

constexpr const char* kUtf8 = "UTF-8";

using Converter = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

/// Opens a converter that stops at bytes which the encoding lacks. Returns null for an unknown name.
Converter OpenConverter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter(ucnv_open(name.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  return converter;
}

bool IsUtf8(Inspection& inspection, const FileBytes& bytes) {
  bool is_valid = true;
  bytes.ForEachBlock([&](std::string_view block) {
    is_valid = is_valid && simdjson::validate_utf8(block);
    inspection.Advance(0);
  });
  return is_valid;
}

/// The bytes outside ASCII in a file that is not UTF-8.
struct HighBytes {
  size_t first_invalid = 0;
  int64_t invalid = 0;
  int64_t valid_characters = 0;
  /// The bytes in long runs, which words of other scripts make, and accents do not.
  int64_t in_long_runs = 0;

  void Add(std::string_view run, size_t offset) {
    constexpr size_t kLongRun = 4;
    if (run.size() >= kLongRun) in_long_runs += std::ssize(run);
    for (size_t index = 0; index < run.size();) {
      const size_t start = index;
      UChar32 character = 0;
      U8_NEXT(run.data(), index, run.size(), character);  // NOLINT: a macro of ICU
      if (character >= 0) {
        ++valid_characters;
      } else if (invalid++ == 0) {
        first_invalid = offset + start;
      }
    }
  }
};

HighBytes SurveyHighBytes(const FileBytes& bytes) {
  const auto is_high = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80U; };
  HighBytes high;
  bytes.ForEachBlock([&](std::string_view block) {
    for (const char* start = std::ranges::find_if(block, is_high); start != block.end();) {
      const char* end = std::find_if_not(start, block.end(), is_high);
      high.Add({start, end}, static_cast<size_t>(start - bytes.view().data()));
      start = std::find_if(end, block.end(), is_high);
    }
  });
  return high;
}

/// Guesses the encoding of a file that is not UTF-8. Throws unless Windows-1252 is likely.
std::string GuessLegacyEncoding(const Inspection& inspection, const FileBytes& bytes, bool is_said_to_be_utf8) {
  const HighBytes high = SurveyHighBytes(bytes);
  const std::string hint =
      fmt::format("Save the file as UTF-8, or name its encoding with {}.", inspection.Option("encoding"));
  if (is_said_to_be_utf8) bytes.RefuseAt(high.first_invalid, "the text is not UTF-8", hint);
  if (high.in_long_runs * 10 > high.invalid) {
    bytes.RefuseAt(high.first_invalid, "the text is not UTF-8, and does not look like Windows-1252", hint);
  }
  if (high.valid_characters * 20 > high.invalid) {
    bytes.RefuseAt(high.first_invalid, "the text is not UTF-8 here, though it is elsewhere in the file", hint);
  }
  return "windows-1252";
}

/// Converts the bytes to UTF-8. Returns false at the first that the encoding lacks, after passing on all before them.
bool Transcode(Inspection& inspection, const FileBytes& bytes, const std::string& encoding, const ByteSink& sink) {
  const Converter from = OpenConverter(encoding);
  const Converter to = OpenConverter(kUtf8);
  std::array<UChar, 1024> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  std::string buffer(size_t{1} << 16U, '\0');
  const char* source = bytes.view().begin();
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  for (size_t round = 1; status == U_BUFFER_OVERFLOW_ERROR; ++round) {
    status = U_ZERO_ERROR;
    char* target = buffer.data();
    ucnv_convertEx(to.get(), from.get(), &target, target + buffer.size(), &source, bytes.view().end(), pivot.data(),
                   &pivot_source, &pivot_target, pivot.data() + pivot.size(), /*reset=*/0, /*flush=*/1, &status);
    sink({buffer.data(), target});
    inspection.Advance(0);
    if (round % 64 == 0) bytes.Release(static_cast<size_t>(source - bytes.view().begin()));
  }
  return U_SUCCESS(status) != 0;
}

}  // namespace

bool IsKnownEncoding(const std::string& name) { return OpenConverter(name) != nullptr; }

std::string UnicodeEncodingOf(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string_view start = bytes.substr(0, 4);
  const char* marked = ucnv_detectUnicodeSignature(start.data(), static_cast<int32_t>(start.size()), nullptr, &status);
  const std::string_view name = marked != nullptr ? marked : "";
  if (name == kUtf8 || name.starts_with("UTF-16") || name.starts_with("UTF-32")) return std::string(name);
  if (start.size() < 4 || (start[0] == 0) != (start[2] == 0) || (start[1] == 0) != (start[3] == 0)) return {};
  if ((start[0] == 0) == (start[1] == 0)) return {};
  return start[0] == 0 ? "UTF-16BE" : "UTF-16LE";
}

DataFile DecodeToUtf8(Inspection& inspection, DataFile file) {
  const FileBytes bytes(file);
  const std::string& given = inspection.options().encoding;
  // A byte order mark is surer than an option that covers many files.
  std::string encoding = UnicodeEncodingOf(bytes.view());
  if (encoding.empty()) encoding = given;
  if (encoding.empty() || ucnv_compareNames(encoding.c_str(), kUtf8) == 0) {
    if (IsUtf8(inspection, bytes)) return file;
    encoding = GuessLegacyEncoding(inspection, bytes, !encoding.empty());
  }
  if (given.empty() || !ToUpper(encoding).starts_with(ToUpper(given))) {
    inspection.Note(file, fmt::format("The text was read as {}.", encoding));
  }
  bool is_valid = true;
  std::string path = inspection.scratch()->Write(
      [&](const ByteSink& sink) { is_valid = Transcode(inspection, bytes, encoding, sink); });
  bytes.RequireUnchanged();
  file = MakeDataFile(std::move(path), file.name, file.label);
  if (is_valid) return file;
  const FileBytes decoded(file);
  decoded.RefuseAt(decoded.view().size(), "the text is not " + encoding,
                   fmt::format("Name the file's encoding with {}.", inspection.Option("encoding")));
}

size_t StartOfText(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  size_t start = 0;
  while (bytes.substr(start).starts_with(kByteOrderMark)) start += kByteOrderMark.size();
  return start;
}

}  // namespace mlv::formats
