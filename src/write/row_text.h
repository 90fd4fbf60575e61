#pragma once

#include <string>

#include "engine/engine.h"

namespace mlv::write {

/// Describes the rows that violated a check, for a message: ", such as (id = 1, name = NULL), (id = 2, name = NULL)".
/// Each shows its first columns and those that the check reads. Returns an empty string if there are no examples.
std::string DescribeExamples(const plan::Columns& columns, const engine::RowCheck& check,
                             const engine::CheckOutcome& outcome, const plan::Settings& settings);

/// Describes rows for a message, as in "(id = 1), (id = 2)". Long values are cut short.
std::string DescribeRows(const plan::Columns& columns, const std::vector<Row>& rows, const plan::Settings& settings);

}  // namespace mlv::write
