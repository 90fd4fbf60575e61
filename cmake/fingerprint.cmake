# A view's record names the code that computed it, so that a release which corrects a result rebuilds existing views.
# The name is a hash of these sources, and so nobody has to remember to raise it.
set(MLV_COMPUTING_FOLDERS base duck sql plan incremental delta kernels engine lake write state view source refresh)

if(CMAKE_SCRIPT_MODE_FILE)
  set(root ${CMAKE_CURRENT_LIST_DIR}/..)
else()
  set(root ${PROJECT_SOURCE_DIR})
  set(watch CONFIGURE_DEPENDS)
endif()
list(TRANSFORM MLV_COMPUTING_FOLDERS REPLACE "(.+)" "${root}/src/\\1/*.cpp;${root}/src/\\1/*.h" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE computing_sources ${watch} ${patterns} ${root}/python/lakeviews/_engine/*.py)

if(CMAKE_SCRIPT_MODE_FILE)
  foreach(source IN LISTS computing_sources)
    file(SHA256 ${source} hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA256 hash "${hashes}")
  string(SUBSTRING ${hash} 0 16 fingerprint)
  file(WRITE ${OUTPUT}
    "namespace mlv::engine {\nconst char* SourceFingerprint() { return \"${fingerprint}\"; }\n}\n")
  return()
endif()

set(generated ${PROJECT_BINARY_DIR}/fingerprint.cpp)
add_custom_command(OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${generated} -P ${CMAKE_CURRENT_LIST_FILE}
  DEPENDS ${computing_sources} ${CMAKE_CURRENT_LIST_FILE}
  COMMENT "Hashing the sources that compute rows")
add_library(mlv_fingerprint STATIC ${generated})
target_link_libraries(mlv_engine PRIVATE mlv_fingerprint)
set_target_properties(mlv_fingerprint PROPERTIES UNITY_BUILD OFF)
