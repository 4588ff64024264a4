cmake_minimum_required(VERSION 4.4)
project(hgclue-examples CXX)

set(HGCLUE_REPOSITORY "${PROJECT_SOURCE_DIR}/../.." CACHE STRING "The URL or path of hgclue's git repository")

include(FetchContent)
FetchContent_Declare(hgclue GIT_REPOSITORY "${HGCLUE_REPOSITORY}" GIT_TAG main FIND_PACKAGE_ARGS 0.2)
FetchContent_MakeAvailable(hgclue)

foreach(name first_result tasks streams)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE hgclue::hgclue)
  target_compile_features(${name} PRIVATE cxx_std_23)
endforeach()
