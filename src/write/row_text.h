#pragma once

#include <string>

#include "engine/engine.h"

namespace mlv::write {

/// The rows that violated a check, for a message: ", such as (id = 1, name = NULL), (id = 2, name = NULL)". Each shows
/// its first columns and those that the check reads. Empty if there are no examples.
std::string DescribeExamples(const plan::Columns& columns, const engine::RowCheck& check,
                             const engine::CheckOutcome& outcome, const plan::Settings& settings);

/// "(id = 1), (id = 2)".
std::string DescribeRows(const plan::Columns& columns, const std::vector<Row>& rows, const plan::Settings& settings);

}  // namespace mlv::write
