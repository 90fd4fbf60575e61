// Loaded with LD_PRELOAD, this puts a program's calendar DAYS_AHEAD days ahead, so that a benchmark can let days pass.
#include <dlfcn.h>

#include <cstdlib>
#include <ctime>

// NOLINTNEXTLINE(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  constexpr long kSecondsPerDay = 86'400;
  // NOLINTNEXTLINE(*-reinterpret-cast)
  static const auto kOriginal = reinterpret_cast<int (*)(clockid_t, timespec*)>(dlsym(RTLD_NEXT, "clock_gettime"));
  const int status = kOriginal(clock, time);
  const char* days = clock == CLOCK_REALTIME ? std::getenv("DAYS_AHEAD") : nullptr;
  if (status == 0 && days != nullptr) time->tv_sec += std::strtol(days, nullptr, 10) * kSecondsPerDay;
  return status;
}
