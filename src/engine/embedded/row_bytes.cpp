#include "engine/embedded/row_bytes.h"

#include <bit>

// A cell starts with a number, which is 0 for NULL. Otherwise it is one more than an integer in zigzag form, than the
// bits of a double, or than the length of the text that follows.
namespace mlv::engine {

bool HasByteForm(const DataType& type) { return type.id() >= TypeId::kBoolean && type.id() <= TypeId::kTimestampNtz; }

ByteForm ByteFormOf(const DataType& type) {
  if (type.IsFloating()) return ByteForm::kFloating;
  return type.Is(TypeId::kString) || type.Is(TypeId::kBinary) ? ByteForm::kText : ByteForm::kInteger;
}

void ByteBuffer::AppendInteger(Int128 number) {
  const UInt128 doubled = static_cast<UInt128>(number) << 1U;
  AppendVarint((number < 0 ? ~doubled : doubled) + 1);
}

void ByteBuffer::AppendFloating(double number) { AppendVarint(UInt128{std::bit_cast<uint64_t>(number)} + 1); }

void ByteBuffer::AppendText(std::string_view text) {
  AppendVarint(text.size() + 1);
  Append(text);
}

void ByteBuffer::AppendCell(const duck::Vector& column, size_t row, ByteForm form) {
  if (column.IsNull(row)) {
    AppendVarint(0);
  } else if (form == ByteForm::kInteger) {
    AppendInteger(column.GetWide(row));
  } else if (form == ByteForm::kText) {
    AppendText(column.GetText(row));
  } else {
    AppendFloating(column.GetFloating(row));
  }
}

void ByteBuffer::AppendValue(const Value& value, const DataType& type) {
  const ByteForm form = ByteFormOf(type);
  if (value.is_null()) {
    AppendVarint(0);
  } else if (form == ByteForm::kInteger) {
    AppendInteger(type.Is(TypeId::kDecimal) ? value.unscaled() : value.integer());
  } else if (form == ByteForm::kText) {
    AppendText(value.text());
  } else {
    AppendFloating(value.floating());
  }
}

UInt128 ConsumeVarint(std::string_view& bytes) {
  // Arithmetic on 64 bits is much the quicker, and nearly all numbers fit.
  constexpr unsigned kBitsOfNineBytes = 63;
  uint64_t low = 0;
  for (unsigned shift = 0; shift < kBitsOfNineBytes; shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    low |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return low;
  }
  UInt128 number = low;
  for (unsigned shift = kBitsOfNineBytes;; shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= UInt128{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
}

std::string_view ConsumeSized(std::string_view& bytes) {
  const auto length = static_cast<size_t>(ConsumeVarint(bytes));
  const std::string_view content = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return content;
}

std::string_view SkipCell(std::string_view& bytes, ByteForm form) {
  const std::string_view start = bytes;
  const UInt128 number = ConsumeVarint(bytes);
  if (form == ByteForm::kText && number != 0) bytes.remove_prefix(static_cast<size_t>(number - 1));
  return start.substr(0, start.size() - bytes.size());
}

void ConsumeCell(std::string_view& bytes, ByteForm form, duck::Vector& column, size_t row) {
  UInt128 number = ConsumeVarint(bytes);
  if (number-- == 0) {
    column.SetNull(row);
  } else if (form == ByteForm::kInteger) {
    column.SetWide(row, static_cast<Int128>((number & 1U) != 0 ? ~(number >> 1U) : number >> 1U));
  } else if (form == ByteForm::kText) {
    column.SetText(row, bytes.substr(0, static_cast<size_t>(number)));
    bytes.remove_prefix(static_cast<size_t>(number));
  } else {
    column.SetFloating(row, std::bit_cast<double>(static_cast<uint64_t>(number)));
  }
}

}  // namespace mlv::engine
