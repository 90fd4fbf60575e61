#pragma once

#include <functional>
#include <memory>

#include "cli/printer.h"
#include "runs/child_channel.h"

namespace mlv::cli {

using SendMessage = std::function<void(runs::MessageKind, std::string_view)>;

/// Sends results to the Python package as they are produced, in the buffers of Arrow's columnar format, which pyarrow
/// takes without a copy.
///
/// kColumns has a JSON list of fields, each with a "name", a "type", and its own "fields". Each kRows that follows has
/// the arrays of a batch, a nested one before its children. An array is its length, and then its validity, offsets and
/// values, each after its size. Those numbers have 8 bytes, and each buffer is padded to a multiple of 8.
std::unique_ptr<Printer> MakeArrowPrinter(SendMessage send);

}  // namespace mlv::cli
