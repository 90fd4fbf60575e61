#include <algorithm>
#include <string>

#include "base/text.h"
#include "formats/input_files.h"

namespace mlv::formats {
namespace {

/// The extensions of codecs that cannot be read. Such files count as data, so that they are refused and not left out.
constexpr std::string_view kUnknownCodecs = "lz4 snappy deflate lzo br 7z rar";

bool IsListed(std::string_view word, std::string_view list) { return std::ranges::count(Split(list, ' '), word) > 0; }

std::string ExtensionOf(const std::string& name) {
  const size_t point = name.rfind('.');
  return point == std::string::npos ? "" : name.substr(point + 1);
}

}  // namespace

std::string PlainName(std::string_view path) {
  std::string name = ToLower(path.substr(path.rfind('/') + 1));
  const auto is_codec = [](const std::string& extension) {
    return IsListed(extension, "gz gzip zst zstd bz2 xz zip") || IsListed(extension, kUnknownCodecs);
  };
  while (is_codec(ExtensionOf(name))) name.resize(name.rfind('.'));
  return name;
}

bool IsNamedAsPacked(std::string_view path) { return PlainName(path) != ToLower(path.substr(path.rfind('/') + 1)); }

bool IsHiddenName(std::string_view file_name) {
  const std::string_view name = file_name.substr(file_name.rfind('/') + 1);
  return name.starts_with('.') || name.starts_with('_') || name.starts_with("~$");
}

std::string UnknownCodecOf(std::string_view file_name) {
  const std::string extension = ExtensionOf(ToLower(file_name));
  return IsListed(extension, kUnknownCodecs) ? extension : "";
}

std::optional<engine::FileFormat> FormatOfName(std::string_view file_name) {
  const std::string extension = ExtensionOf(PlainName(file_name));
  if (IsListed(extension, "csv tsv tab psv")) return engine::FileFormat::kCsv;
  if (IsListed(extension, "json jsonl ndjson")) return engine::FileFormat::kJson;
  if (IsListed(extension, "parquet parq pq")) return engine::FileFormat::kParquet;
  return std::nullopt;
}

bool MayHoldFormat(std::string_view file_name, engine::FileFormat format) {
  constexpr std::string_view kUnfinished =
      "tmp temp part partial filepart crdownload download inprogress _copying_ swp";
  constexpr std::string_view kNotData =
      "crc md5 sha1 sha256 lock bak done md rst pdf doc docx ppt pptx xls xlsx xlsm xlsb ods html htm xml yaml yml "
      "toml "
      "ini db py ipynb sh sql png jpg jpeg gif svg avro orc";
  if (IsHiddenName(file_name) || file_name.ends_with('~')) return false;
  if (format == engine::FileFormat::kExcel) return IsListed(ExtensionOf(PlainName(file_name)), "xlsx xlsm");
  if (const std::optional<engine::FileFormat> named = FormatOfName(file_name)) return named == format;
  const std::string name = PlainName(file_name);
  const std::string extension = ExtensionOf(name);
  if (IsListed(extension, kUnfinished) || IsListed(extension, kNotData)) return false;
  if (IsListed(name, "readme readme.txt license license.txt")) return false;
  return extension != "txt" || format != engine::FileFormat::kParquet;
}

bool IsDataFile(std::string_view file_name, std::optional<engine::FileFormat> format) {
  if (format) return MayHoldFormat(file_name, *format);
  return !IsHiddenName(file_name) && (FormatOfName(file_name) || ToLower(file_name).ends_with(".zip"));
}

}  // namespace mlv::formats
