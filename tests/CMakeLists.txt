find_package(GTest REQUIRED)

# tests/unit/<folder>/*.cpp becomes the program <folder>_tests, which tests src/<folder>.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
add_custom_target(unit_tests)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE mlv_${folder} GTest::gmock_main)
  add_dependencies(unit_tests ${folder}_tests)
endforeach()

# These tests set up their lakes with SQL.
target_link_libraries(engine_tests PRIVATE mlv_statements)
target_link_libraries(schedule_tests PRIVATE mlv_statements)

set_source_files_properties(unit/engine/function_tables_test.cpp PROPERTIES
  COMPILE_DEFINITIONS MLV_SPARK_TESTS="${CMAKE_CURRENT_SOURCE_DIR}/sql/spark")

# Prints docs/functions.md.
add_executable(function_reference reference/main.cpp)
target_link_libraries(function_reference PRIVATE mlv_plan)

add_executable(function_signatures signatures/main.cpp)
target_link_libraries(function_signatures PRIVATE mlv_plan)

# tools/fuzz.sh builds the fuzzers itself. These targets are how clang-tidy learns of their sources.
foreach(fuzzer parser_fuzzer file_fuzzer delta_log_fuzzer)
  add_library(${fuzzer} OBJECT fuzz/${fuzzer}.cpp)
  target_link_libraries(${fuzzer} PRIVATE mlv_formats)
endforeach()

# Runs the files under tests/sql.
file(GLOB sources CONFIGURE_DEPENDS runner/*.cpp)
add_executable(sql_file_tests ${sources})
target_include_directories(sql_file_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(sql_file_tests PRIVATE -O0)
target_link_libraries(sql_file_tests PRIVATE mlv_statements)
mlv_use_precompiled_headers(sql_file_tests)

# Preloaded into mlv by the tests that kill it and fill its disk.
add_library(file_faults MODULE faults/file_faults.cpp)
set_target_properties(file_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(file_faults PRIVATE ${CMAKE_DL_LIBS})

# Preloaded by the benchmark in which days pass.
add_library(shifted_clock MODULE faults/shifted_clock.cpp)
set_target_properties(shifted_clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(shifted_clock PRIVATE ${CMAKE_DL_LIBS})
