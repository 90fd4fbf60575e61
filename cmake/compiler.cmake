set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Rows and requests are handled by DuckDB and by the folders that cmake/folders.cmake calls hot. The rest runs once per
# view or command, where -O1 is as good and compiles in half the time.
# A fused multiply and add would round differently from Java.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG -ffp-contract=off")
set(CMAKE_CXX_FLAGS_DEBUG "-O0")

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
add_compile_definitions(MLV_VERSION="${PROJECT_VERSION}")

# ./dev sanitize sets this to address,undefined or to thread.
set(MLV_SANITIZERS "" CACHE STRING "What -fsanitize checks")
if(MLV_SANITIZERS)
  add_compile_options(-fsanitize=${MLV_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${MLV_SANITIZERS})
endif()

# Several files are compiled at once, so that headers are parsed and templates instantiated seldom. A debug build takes
# half as many, over precompiled headers, so that an edit costs seconds.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
else()
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
endif()
