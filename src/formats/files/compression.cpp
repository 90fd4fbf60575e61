#include "formats/files/compression.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <span>

#include "base/shared_library.h"

namespace mlv::formats {
namespace {

constexpr const char* kZlib = "libz.so.1";
constexpr const char* kZstd = "libzstd.so.1";
constexpr const char* kBzip2 = "libbz2.so.1.0";
constexpr const char* kLzma = "liblzma.so.5";

struct DecoderStep {
  size_t input_left = 0;
  size_t output_left = 0;
  bool ended = false;
  bool failed = false;
};

/// Reads one stream, and verifies its checksum.
class StreamDecoder {
 public:
  StreamDecoder() = default;
  virtual ~StreamDecoder() = default;
  StreamDecoder(const StreamDecoder&) = delete;
  StreamDecoder& operator=(const StreamDecoder&) = delete;
  virtual DecoderStep Step(std::string_view input, std::span<char> output) = 0;
};

/// Sets a stream's input and output. Three of the libraries have streams with the same fields.
template <typename Stream>
void SetStreamBuffers(Stream& stream, std::string_view input, std::span<char> output) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(input.data()));
  stream.avail_in = input.size();
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(output.data());
  stream.avail_out = output.size();
}

class GzipDecoder final : public StreamDecoder {
 public:
  GzipDecoder() {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    MLV_LIBRARY_FUNCTION(kZlib, inflateInit2_)(&stream_, kGzipWindow, ZLIB_VERSION, sizeof stream_);
  }
  ~GzipDecoder() override { end_(&stream_); }

  DecoderStep Step(std::string_view input, std::span<char> output) override {
    SetStreamBuffers(stream_, input, output);
    const int status = MLV_LIBRARY_FUNCTION(kZlib, inflate)(&stream_, Z_NO_FLUSH);
    return {stream_.avail_in, stream_.avail_out, status == Z_STREAM_END, status != Z_OK && status != Z_STREAM_END};
  }

 private:
  decltype(&inflateEnd) end_ = MLV_LIBRARY_FUNCTION(kZlib, inflateEnd);
  z_stream stream_{};
};

class Bzip2Decoder final : public StreamDecoder {
 public:
  Bzip2Decoder() { MLV_LIBRARY_FUNCTION(kBzip2, BZ2_bzDecompressInit)(&stream_, 0, 0); }
  ~Bzip2Decoder() override { end_(&stream_); }

  DecoderStep Step(std::string_view input, std::span<char> output) override {
    SetStreamBuffers(stream_, input, output);
    const int status = MLV_LIBRARY_FUNCTION(kBzip2, BZ2_bzDecompress)(&stream_);
    return {stream_.avail_in, stream_.avail_out, status == BZ_STREAM_END, status < 0};
  }

 private:
  decltype(&BZ2_bzDecompressEnd) end_ = MLV_LIBRARY_FUNCTION(kBzip2, BZ2_bzDecompressEnd);
  bz_stream stream_{};
};

class XzDecoder final : public StreamDecoder {
 public:
  XzDecoder() {
    if (MLV_LIBRARY_FUNCTION(kLzma, lzma_stream_decoder)(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~XzDecoder() override { end_(&stream_); }

  DecoderStep Step(std::string_view input, std::span<char> output) override {
    SetStreamBuffers(stream_, input, output);
    const lzma_ret status = MLV_LIBRARY_FUNCTION(kLzma, lzma_code)(&stream_, LZMA_RUN);
    const bool ended = status == LZMA_STREAM_END;
    return {stream_.avail_in, stream_.avail_out, ended, status != LZMA_OK && !ended};
  }

 private:
  decltype(&lzma_end) end_ = MLV_LIBRARY_FUNCTION(kLzma, lzma_end);
  lzma_stream stream_{};
};

class ZstdDecoder final : public StreamDecoder {
 public:
  DecoderStep Step(std::string_view input, std::span<char> output) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const size_t status = MLV_LIBRARY_FUNCTION(kZstd, ZSTD_decompressStream)(stream_.get(), &to, &from);
    return {from.size - from.pos, to.size - to.pos, status == 0,
            MLV_LIBRARY_FUNCTION(kZstd, ZSTD_isError)(status) != 0};
  }

 private:
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{MLV_LIBRARY_FUNCTION(kZstd, ZSTD_createDStream)(),
                                                                     MLV_LIBRARY_FUNCTION(kZstd, ZSTD_freeDStream)};
};

/// Makes the decoder for the stream that `bytes` start with, or returns null if they start none.
std::unique_ptr<StreamDecoder> MakeDecoder(std::string_view bytes) {
  if (bytes.starts_with("\x1F\x8B")) return std::make_unique<GzipDecoder>();
  if (bytes.starts_with("\xFD\x37zXZ")) return std::make_unique<XzDecoder>();
  if (bytes.size() < 8) return nullptr;
  // Parallel zstd starts each frame with one that holds no data.
  if (bytes.starts_with("\x28\xB5\x2F\xFD") || bytes.substr(1).starts_with("\x2A\x4D\x18")) {
    return std::make_unique<ZstdDecoder>();
  }
  // Text may start with "BZh" too, but not with the magic number of a block or of the end after it.
  const bool is_bzip2 = bytes.starts_with("BZh") && (bytes.substr(4, 4) == "1AY&" || bytes.substr(4, 4) == "\x17rE8");
  return is_bzip2 ? std::make_unique<Bzip2Decoder>() : nullptr;
}

}  // namespace

bool IsCompressed(std::string_view bytes) { return MakeDecoder(bytes) != nullptr; }

bool Decompress(const FileBytes& file, const ByteSink& sink) {
  std::string buffer(size_t{1} << 17U, '\0');
  std::string_view rest = file.view();
  std::unique_ptr<StreamDecoder> decoder;
  for (size_t round = 1; decoder || !rest.empty(); ++round) {
    if (!decoder) decoder = MakeDecoder(rest);
    if (!decoder) return false;
    const std::string_view input = rest.substr(0, buffer.size());
    const DecoderStep step = decoder->Step(input, buffer);
    const bool is_stuck = step.input_left == input.size() && step.output_left == buffer.size() && !step.ended;
    if (step.failed || is_stuck) return false;
    sink({buffer.data(), buffer.size() - step.output_left});
    rest.remove_prefix(input.size() - step.input_left);
    if (round % 64 == 0) file.Release(file.view().size() - rest.size());
    if (!step.ended) continue;
    decoder.reset();
    rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
  }
  return true;
}

}  // namespace mlv::formats
