# cpp-httplib is only a header, and slow to compile. One file includes it, alone, so that nothing else waits for it.
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
target_include_directories(mlv_server SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
set_source_files_properties(src/server/http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/server/openapi.json)
file(READ src/server/openapi.json openapi)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/openapi_document.cpp @ONLY CONTENT [[
#include "server/openapi.h"
std::string_view mlv::server::OpenApiDocument() { return R"openapi(@openapi@)openapi"; }
]])
target_sources(mlv_server PRIVATE ${PROJECT_BINARY_DIR}/openapi_document.cpp)
set_source_files_properties(${PROJECT_BINARY_DIR}/openapi_document.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_link_libraries(mlv_server PRIVATE mlv_console)

# The structs of HiveServer2's protocol, with the code that reads and writes them.
find_program(THRIFT_COMPILER thrift REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/hive_types.cpp ${generated}/hive_types.h
                   COMMAND ${THRIFT_COMPILER} -out ${generated} --gen cpp:no_default_operators,moveable_types
                           ${PROJECT_SOURCE_DIR}/src/server/thrift/hive.thrift
                   DEPENDS src/server/thrift/hive.thrift)
target_sources(mlv_server PRIVATE ${generated}/hive_types.cpp)
target_include_directories(mlv_server SYSTEM PRIVATE ${generated})
set_source_files_properties(${generated}/hive_types.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
