#include "duck/encoding_stats.h"

#include <fmt/format.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>

#include "base/error_code.h"

namespace mlv::duck {
namespace {

namespace thrift = apache::thrift::protocol;
using apache::thrift::transport::TMemoryBuffer;
using CompactProtocol = thrift::TCompactProtocolT<TMemoryBuffer>;

// The numbers of fields in parquet.thrift. The first three lead from the footer to the metadata of a column chunk.
constexpr std::array<int16_t, 3> kPathToChunk{4, 1, 3};
constexpr int16_t kChunkBytes = 7;
constexpr int16_t kFirstDataPage = 9;
constexpr int16_t kDictionaryPage = 11;
constexpr int16_t kEncodingStats = 13;
constexpr int16_t kPageType = 1;
constexpr int16_t kPageBytes = 3;
/// The encoding has this field number in the headers of both data pages and dictionary pages.
constexpr int16_t kPageEncoding = 2;

constexpr std::string_view kParquetMark = "PAR1";
constexpr int64_t kTailBytes = 8;

std::string ReadAt(std::fstream& file, int64_t offset, int64_t size) {
  std::string bytes(static_cast<size_t>(size), '\0');
  file.seekg(offset).read(bytes.data(), size);
  return bytes;
}

/// Returns a Thrift reader over `bytes`, which must outlive it.
CompactProtocol ReaderOf(std::string& bytes) {
  return {std::make_shared<TMemoryBuffer>(reinterpret_cast<uint8_t*>(bytes.data()), bytes.size())};
}

/// Calls `read` with the number and the type of each field of a struct. `read` must consume the field's value.
template <typename Read>
void ForEachField(CompactProtocol& input, const Read& read) {
  std::string name;
  thrift::TType type{};
  int16_t id = 0;
  input.readStructBegin(name);
  for (input.readFieldBegin(name, type, id); type != thrift::T_STOP; input.readFieldBegin(name, type, id))
    read(id, type);
  input.readStructEnd();
}

struct Page {
  int32_t type = 0;
  int32_t encoding = 0;
  /// The size of the page, including its header.
  int64_t bytes = 0;
};

Page ReadPageHeader(std::string bytes) {
  const auto buffer = std::make_shared<TMemoryBuffer>(reinterpret_cast<uint8_t*>(bytes.data()), bytes.size());
  CompactProtocol input(buffer);
  Page page;
  int32_t body_bytes = 0;
  const auto read_encoding = [&](int16_t id, thrift::TType type) {
    id == kPageEncoding ? input.readI32(page.encoding) : input.skip(type);
  };
  ForEachField(input, [&](int16_t id, thrift::TType type) {
    if (type == thrift::T_STRUCT) {
      ForEachField(input, read_encoding);
    } else if (id == kPageType || id == kPageBytes) {
      input.readI32(id == kPageType ? page.type : body_bytes);
    } else {
      input.skip(type);
    }
  });
  page.bytes = std::ssize(bytes) - buffer->available_read() + body_bytes;
  return page;
}

/// Copies a footer field by field, so that it need not know most of them.
class FooterCopier {
 public:
  FooterCopier(std::fstream& file, std::string& footer) : file_(file), input_(ReaderOf(footer)) {}

  std::string Copy() {
    CopyStruct(kPathToChunk, true);
    return written_->getBufferAsString();
  }

 private:
  using Path = std::span<const int16_t>;

  /// If `leads_to_chunk`, `path` has the fields that lie between this struct and the metadata of a chunk.
  void CopyStruct(Path path, bool leads_to_chunk) {
    bool lacks_stats = leads_to_chunk && path.empty();
    std::map<int16_t, int64_t> numbers;
    output_.writeStructBegin("");
    ForEachField(input_, [&](int16_t id, thrift::TType type) {
      if (id >= kEncodingStats && std::exchange(lacks_stats, false) && id != kEncodingStats) WriteStats(numbers);
      output_.writeFieldBegin("", type, id);
      const bool is_on_path = leads_to_chunk && !path.empty() && id == path.front();
      CopyValue(type, is_on_path ? path.subspan(1) : Path(), is_on_path);
      if (lacks_stats && type == thrift::T_I64) numbers[id] = last_number_;
    });
    if (lacks_stats) WriteStats(numbers);
    output_.writeFieldStop();
    output_.writeStructEnd();
  }

  void CopyValue(thrift::TType type, Path path, bool leads_to_chunk) {
    if (type == thrift::T_STRUCT) {
      CopyStruct(path, leads_to_chunk);
    } else if (type == thrift::T_LIST) {
      uint32_t count = 0;
      input_.readListBegin(type, count);
      output_.writeListBegin(type, count);
      for (uint32_t item = 0; item < count; ++item) CopyValue(type, path, leads_to_chunk);
    } else {
      CopyScalar(type);
    }
  }

  void CopyScalar(thrift::TType type) {
    if (type == thrift::T_STRING) {
      input_.readBinary(last_text_);
      output_.writeBinary(last_text_);
    } else if (type == thrift::T_BOOL) {
      bool flag = false;
      input_.readBool(flag);
      output_.writeBool(flag);
    } else if (type == thrift::T_BYTE) {
      int8_t byte = 0;
      input_.readByte(byte);
      output_.writeByte(byte);
    } else if (type == thrift::T_I16 || type == thrift::T_I32 || type == thrift::T_I64) {
      // The compact protocol spells integers of these sizes alike.
      input_.readI64(last_number_);
      output_.writeI64(last_number_);
    } else {
      throw std::runtime_error("its footer has a field of an unexpected type");
    }
  }

  /// Counts a chunk's pages by type and encoding. Descending order puts the dictionary page first, as it is in the
  /// file.
  std::map<std::pair<int32_t, int32_t>, int32_t, std::greater<>> CountPages(const std::map<int16_t, int64_t>& chunk) {
    constexpr int64_t kMostHeaderBytes = 256;
    std::map<std::pair<int32_t, int32_t>, int32_t, std::greater<>> counts;
    int64_t offset = chunk.at(chunk.contains(kDictionaryPage) ? kDictionaryPage : kFirstDataPage);
    for (const int64_t end = offset + chunk.at(kChunkBytes); offset < end;) {
      const Page page = ReadPageHeader(ReadAt(file_, offset, std::min(kMostHeaderBytes, end - offset)));
      ++counts[{page.type, page.encoding}];
      offset += page.bytes;
    }
    return counts;
  }

  void WriteStats(const std::map<int16_t, int64_t>& chunk) {
    const auto counts = CountPages(chunk);
    output_.writeFieldBegin("", thrift::T_LIST, kEncodingStats);
    output_.writeListBegin(thrift::T_STRUCT, static_cast<uint32_t>(counts.size()));
    for (const auto& [kind, count] : counts) {
      output_.writeStructBegin("");
      int16_t id = 0;
      for (const int32_t value : {kind.first, kind.second, count}) {
        output_.writeFieldBegin("", thrift::T_I32, ++id);
        output_.writeI32(value);
      }
      output_.writeFieldStop();
      output_.writeStructEnd();
    }
  }

  std::fstream& file_;
  CompactProtocol input_;
  std::shared_ptr<TMemoryBuffer> written_ = std::make_shared<TMemoryBuffer>();
  CompactProtocol output_{written_};
  int64_t last_number_ = 0;
  std::string last_text_;
};

}  // namespace

int64_t AddEncodingStats(const std::string& path) try {
  std::fstream file;
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::in | std::ios::out | std::ios::binary);
  const int64_t size = file.seekg(0, std::ios::end).tellg();
  const std::string tail = ReadAt(file, size - kTailBytes, kTailBytes);
  if (!tail.ends_with(kParquetMark)) throw std::runtime_error("it has no footer");
  uint32_t length = 0;
  std::memcpy(&length, tail.data(), sizeof length);
  const int64_t start = size - kTailBytes - length;
  std::string footer = ReadAt(file, start, length);
  std::string longer = FooterCopier(file, footer).Copy();
  if (longer.size() <= footer.size()) return size;
  length = static_cast<uint32_t>(longer.size());
  longer.append(reinterpret_cast<const char*>(&length), sizeof length).append(kParquetMark);
  file.seekp(start).write(longer.data(), std::ssize(longer)).flush();
  return start + std::ssize(longer);
} catch (const std::exception& fault) {
  throw Error(ErrorCode::kStorage, fmt::format("cannot finish the Parquet file {}: {}", path, fault.what()));
}

}  // namespace mlv::duck
