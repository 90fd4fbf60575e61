#include "kernels/rows.h"

#include "base/cancellation.h"

namespace mlv::kernels {

KernelBody ForEachRow(const KernelCall& call, NullArguments nulls, RowFunction function) {
  return [call, nulls, function](const duck::Batch& batch, duck::Vector& result) {
    const bool skips_nulls = nulls == NullArguments::kGiveNull && MayHaveNulls(batch);
    for (size_t row = 0; row < batch.size; ++row) {
      if (skips_nulls && HasNull(batch, row)) {
        result.SetNull(row);
      } else {
        ThrowIfCancelled();
        function(Arguments(call, batch, row), result, row);
      }
    }
  };
}

}  // namespace mlv::kernels
