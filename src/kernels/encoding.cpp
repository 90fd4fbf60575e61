#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <charconv>

#include "base/base64.h"
#include "base/error_code.h"
#include "base/scanning.h"
#include "kernels/characters.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

std::string ToBase64Lines(const Arguments& arguments) {
  constexpr size_t kBytesInLine = 57;
  std::string text;
  for (size_t start = 0; start < arguments.Text(0).size(); start += kBytesInLine) {
    text.append(start > 0 ? "\r\n" : "").append(WriteBase64(arguments.Text(0).substr(start, kBytesInLine)));
  }
  return text;
}

std::optional<std::string> ReadHexadecimal(std::string_view text) {
  std::string bytes((text.size() + 1) / 2, '\0');
  size_t place = text.size() % 2;
  for (const char digit : text) {
    if (DigitValue(digit) >= 16) return std::nullopt;
    char& byte = bytes[place++ / 2];
    byte = static_cast<char>((byte * 16) + DigitValue(digit));
  }
  return bytes;
}

Error NotInFormat(std::string_view text, std::string_view format) {
  return Error({.code = ErrorCode::kInvalidParameter,
                .message = fmt::format("{} is not valid {}", QuoteString(text), format),
                .hint = "try_to_binary gives NULL instead."});
}

std::string FromBase64(const Arguments& arguments) {
  if (std::optional<std::string> bytes = ReadBase64(arguments.Text(0))) return std::move(*bytes);
  throw NotInFormat(arguments.Text(0), "base64");
}

std::optional<std::string> FromHexadecimal(const Arguments& arguments) { return ReadHexadecimal(arguments.Text(0)); }

std::optional<std::string> FromNamedFormat(const Arguments& arguments) {
  const std::string format = ToLower(arguments.Text(1));
  std::optional<std::string> bytes;
  if (format == "utf-8" || format == "utf8") bytes = arguments.Text(0);
  if (format == "hex") bytes = ReadHexadecimal(arguments.Text(0));
  if (format == "base64") bytes = ReadStrictBase64(arguments.Text(0));
  if (!bytes && arguments.call().mode != CastMode::kTry) throw NotInFormat(arguments.Text(0), format);
  return bytes;
}

/// Reads up to the first character that is no digit. Too large a number becomes the largest.
uint64_t ReadUnsigned(std::string_view digits, int base, const KernelCall& call) {
  uint64_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number, base).ec != std::errc::result_out_of_range) return number;
  call.Refuse(ErrorCode::kArithmeticOverflow, fmt::format("{} does not fit in 64 bits", QuoteString(digits)));
  return UINT64_MAX;
}

std::optional<std::string> ConvertBase(const Arguments& arguments) {
  const auto is_base = [](int64_t base) { return base >= 2 && base <= 36; };
  std::string_view digits = arguments.Text(0);
  const int64_t new_base = std::abs(arguments.Integer(2));
  const bool is_signed = arguments.Integer(2) < 0;
  while (digits.starts_with(' ')) digits.remove_prefix(1);
  if (digits.empty() || !is_base(arguments.Integer(1)) || !is_base(new_base)) return std::nullopt;
  const bool has_minus = ConsumePrefix(digits, "-");
  uint64_t number = ReadUnsigned(digits, static_cast<int>(arguments.Integer(1)), arguments.call());
  const bool has_high_bit = number > INT64_MAX;
  if (has_minus && !is_signed) number = has_high_bit ? UINT64_MAX : -number;
  if (is_signed && has_high_bit) number = -number;
  char buffer[64];
  const std::string_view text(
      std::begin(buffer), std::to_chars(std::begin(buffer), std::end(buffer), number, static_cast<int>(new_base)).ptr);
  return (is_signed && (has_minus || has_high_bit) ? "-" : "") + ToUpper(text);
}

std::string CheckedCharset(std::string_view name) {
  constexpr std::string_view kCharsets[] = {"US-ASCII", "ISO-8859-1", "UTF-8", "UTF-16",
                                            "UTF-16BE", "UTF-16LE",   "UTF-32"};
  std::string charset = ToUpper(name);
  if (std::ranges::find(kCharsets, charset) != std::end(kCharsets)) return charset;
  throw Error({.code = ErrorCode::kInvalidParameter,
               .message = fmt::format("{} is not a supported character set", QuoteString(name)),
               .hint = "Use US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32."});
}

/// Converts between character sets. Returns nothing if the bytes are malformed, or `to` lacks one of their characters.
std::optional<std::string> ChangeCharset(std::string_view bytes, const std::string& from, const std::string& to) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer reader(ucnv_open(from.c_str(), &status));
  const icu::LocalUConverterPointer writer(ucnv_open(to.c_str(), &status));
  ucnv_setToUCallBack(reader.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  ucnv_setFromUCallBack(writer.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  const icu::UnicodeString text(bytes.data(), static_cast<int32_t>(bytes.size()), reader.getAlias(), status);
  std::string result(4 * bytes.size(), '\0');
  const int32_t size = text.extract(result.data(), static_cast<int32_t>(result.size()), writer.getAlias(), status);
  if (status > U_ZERO_ERROR) return std::nullopt;
  result.resize(size);
  return result;
}

std::string EncodeInCharset(const Arguments& arguments) {
  const std::string charset = CheckedCharset(arguments.Text(1));
  const std::string_view text = arguments.Text(0);
  if (charset == "UTF-8" || text.empty()) return std::string(text);
  // Java writes the high byte first, and a byte order mark only in UTF-16.
  const bool has_open_order = charset == "UTF-16" || charset == "UTF-32";
  const std::optional<std::string> bytes = ChangeCharset(text, "UTF-8", has_open_order ? charset + "BE" : charset);
  if (!bytes)
    throw Error(ErrorCode::kInvalidParameter, fmt::format("{} cannot be written in {}", QuoteString(text), charset));
  return (charset == "UTF-16" ? "\xFE\xFF" : "") + *bytes;
}

std::string DecodeFromCharset(const Arguments& arguments) {
  const std::string charset = CheckedCharset(arguments.Text(1));
  if (std::optional<std::string> text = ChangeCharset(arguments.Text(0), charset, "UTF-8")) return std::move(*text);
  throw Error(ErrorCode::kInvalidParameter, "`decode` met bytes that are not valid " + charset);
}

std::string ReplaceBadBytes(const Arguments& arguments) { return ToValidUtf8(arguments.Text(0)); }

constexpr Kernel kEncodingKernels[] = {
    {"make_valid_utf8", Strict<ReplaceBadBytes>},
    {"base64", Strict<ToBase64Lines>},
    {"unbase64", Strict<FromBase64>},
    {"unhex", Strict<FromHexadecimal>},
    {"to_binary", Strict<FromNamedFormat>},
    {"try_to_binary", Strict<FromNamedFormat>},
    {"conv", Strict<ConvertBase>},
    {"encode", Strict<EncodeInCharset>},
    {"decode", Strict<DecodeFromCharset>},
};

}  // namespace

KernelTable EncodingKernels() { return kEncodingKernels; }

}  // namespace mlv::kernels
