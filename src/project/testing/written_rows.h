#pragma once

#include <string>

#include "plan/bind_context.h"
#include "project/testing/sandbox.h"
#include "sql/test_script.h"

namespace mlv::project::testing {

/// Computes the rows of a GIVEN or an EXPECT. They have only the columns that it names, in the types that `shape`
/// knows, or else those that it writes or its values have. `owner` is for errors, which have positions in the test.
Rows ComputeWrittenRows(const ast::TestRows& written, const Shape& shape, const std::string& owner, Sandbox& sandbox,
                        const plan::BindContext& context);

}  // namespace mlv::project::testing
