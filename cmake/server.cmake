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

mlv_add_thrift(mlv_server src/server/thrift/hive.thrift)
