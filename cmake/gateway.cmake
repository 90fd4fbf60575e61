# What DuckDB needs to read from a cloud, beside mlv: see src/storage/remote/gateway.h.
add_library(mlv_gateway MODULE src/cloud/gateway/server.cpp)
target_include_directories(mlv_gateway PRIVATE src)
target_include_directories(mlv_gateway SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
target_compile_options(mlv_gateway PRIVATE ${MLV_HOT_OPTIONS})
set_target_properties(mlv_gateway PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                      CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF)

file(GLOB httpfs ${HTTPLIB_INCLUDE_DIR}/../duckdb/extensions/*/*/httpfs.duckdb_extension)
if(NOT httpfs)
  message(FATAL_ERROR "The toolchain lacks duckdb-extension-httpfs.")
endif()
add_custom_command(TARGET mlv_gateway POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink ${httpfs} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/httpfs.duckdb_extension)
add_dependencies(cloud mlv_gateway)
