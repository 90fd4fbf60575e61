#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "base/error_code.h"
#include "duck/errors_internal.h"
#include "duck/handle_internal.h"
#include "duck/row_feed.h"
#include "duck/table_functions_internal.h"

namespace mlv::duck {
namespace {

/// The state of a scan is the next piece to hand out, and that of each thread the reader of its current piece.
using FeedScan = std::atomic<size_t>;
using FeedThread = std::unique_ptr<PieceReader>;

void BindFeed(duckdb_bind_info call) try {
  const auto feed = BindToObject<const RowFeed>(call);
  for (size_t index = 0; index < feed->schema().size(); ++index) {
    duckdb_bind_add_result_column(call, fmt::format("c{}", index).c_str(),
                                  ToLogicalType(feed->schema()[index].type).get());
  }
} catch (const Error& error) {
  duckdb_bind_set_error(call, EncodeError(error).c_str());
}

void StartFeedScan(duckdb_init_info call) {
  const auto& feed = BoundObject<const RowFeed>(duckdb_init_get_bind_data(call));
  duckdb_init_set_max_threads(call, std::max<size_t>(feed.most_threads(), 1));
  duckdb_init_set_init_data(call, new FeedScan(0), DeleteState<FeedScan>);
}

void StartFeedThread(duckdb_init_info call) {
  duckdb_init_set_init_data(call, new FeedThread, DeleteState<FeedThread>);
}

void ReadFeed(duckdb_function_info call, duckdb_data_chunk output) try {
  const auto& feed = BoundObject<const RowFeed>(duckdb_function_get_bind_data(call));
  auto& next_piece = *static_cast<FeedScan*>(duckdb_function_get_init_data(call));
  auto& reader = *static_cast<FeedThread*>(duckdb_function_get_local_init_data(call));
  Batch batch = ViewChunk(output);
  while (batch.size < duckdb_vector_size()) {
    if (!reader) {
      const size_t piece = next_piece++;
      if (piece >= feed.piece_count()) break;
      reader = feed.Open(piece);
    }
    if (!reader->Fill(batch, duckdb_vector_size())) reader.reset();
  }
  duckdb_data_chunk_set_size(output, batch.size);
} catch (const Error& error) {
  duckdb_function_set_error(call, EncodeError(error).c_str());
} catch (const std::bad_alloc&) {
  duckdb_function_set_error(call, Error(ErrorCode::kOutOfMemory, "a row is too large for memory").what());
} catch (const std::exception& fault) {
  duckdb_function_set_error(call, EncodeError(InternalError(fault.what())).c_str());
}

}  // namespace

TableFunction DescribeFeedFunction() {
  return {
      .name = "mlv_feed", .bind = BindFeed, .start = StartFeedScan, .start_thread = StartFeedThread, .read = ReadFeed};
}

}  // namespace mlv::duck
