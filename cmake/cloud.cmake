# The modules that mlv loads when a URL first needs them. They are a target of their own, `cloud`, so that the first
# demo does not wait for the SDKs' headers.
find_package(AWSSDK REQUIRED COMPONENTS s3)
find_package(azure-identity-cpp REQUIRED)
find_package(azure-storage-blobs-cpp REQUIRED)
find_package(CURL REQUIRED)

add_custom_target(cloud)

# Makes libmlv_<name>.so, beside mlv, from src/cloud/<name>. The other arguments are its libraries.
function(mlv_cloud_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cloud/${name}/*.cpp)
  add_library(mlv_${name} MODULE EXCLUDE_FROM_ALL ${sources})
  target_include_directories(mlv_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(mlv_${name} PRIVATE ${ARGN})
  target_compile_options(mlv_${name} PRIVATE ${MLV_HOT_OPTIONS})
  target_link_options(mlv_${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(mlv_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  add_dependencies(cloud mlv_${name})
endfunction()

mlv_cloud_module(s3 aws-cpp-sdk-s3 aws-cpp-sdk-core)
mlv_cloud_module(azure Azure::azure-storage-blobs Azure::azure-identity CURL::libcurl)
