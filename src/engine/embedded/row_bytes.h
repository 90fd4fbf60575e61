#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/data_type.h"
#include "base/value.h"
#include "duck/vector.h"

// A compact encoding of values that are not nested. An encoded value is a "cell". Two values of one type have the same
// cell only if they are identical, and no cell is a prefix of another, so rows can be hashed, stored and read back.
namespace mlv::engine {

enum class ByteForm : uint8_t { kInteger, kFloating, kText };

bool HasByteForm(const DataType& type);
ByteForm ByteFormOf(const DataType& type);

/// A string that is quick to append to in small pieces.
class ByteBuffer {
 public:
  void AppendVarint(UInt128 number) {
    constexpr size_t kLongest = 19;
    char* next = Reserve(kLongest);
    // Arithmetic on 64 bits is much the quicker, and nearly all numbers fit.
    for (; number > UINT64_MAX; number >>= 7U) *next++ = static_cast<char>(number | 0x80U);
    auto rest = static_cast<uint64_t>(number);
    for (; rest >= 0x80; rest >>= 7U) *next++ = static_cast<char>(rest | 0x80U);
    *next++ = static_cast<char>(rest);
    size_ = static_cast<size_t>(next - bytes_.data());
  }
  void Append(std::string_view bytes) { size_ += bytes.copy(Reserve(bytes.size()), bytes.size()); }
  void AppendSized(std::string_view bytes) {
    AppendVarint(bytes.size());
    Append(bytes);
  }

  void AppendCell(const duck::Vector& column, size_t row, ByteForm form);
  /// Appends the same bytes as AppendCell does for this value, which must not be a BOOLEAN.
  void AppendValue(const Value& value, const DataType& type);

  std::string_view view() const { return {bytes_.data(), size_}; }
  size_t size() const { return size_; }
  void Clear() { size_ = 0; }

 private:
  char* Reserve(size_t more) {
    if (size_ + more > bytes_.size()) bytes_.resize((size_ + more) * 3 / 2);
    return bytes_.data() + size_;
  }
  void AppendInteger(Int128 number);
  void AppendFloating(double number);
  void AppendText(std::string_view text);

  std::string bytes_;
  size_t size_ = 0;
};

// The functions below read from the front of bytes that a ByteBuffer wrote, and advance `bytes`. They check no bounds.
UInt128 ConsumeVarint(std::string_view& bytes);
/// Reads a length-prefixed string, as AppendSized wrote it.
std::string_view ConsumeSized(std::string_view& bytes);
/// Advances past one cell, and returns its encoded bytes.
std::string_view SkipCell(std::string_view& bytes, ByteForm form);
void ConsumeCell(std::string_view& bytes, ByteForm form, duck::Vector& column, size_t row);

}  // namespace mlv::engine
