#include "duck/optimizers.h"

namespace mlv::duck {

std::string_view FaultyOptimizers() {
  // The first fails at random: a scan below an aggregate or a limit may see a join's filter before it is filled.
  return "join_filter_pushdown, join_elimination, common_subplan, top_n_window_elimination, window_self_join";
}

}  // namespace mlv::duck
