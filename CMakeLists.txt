# Provides hgclue::hgclue to FetchContent and add_subdirectory, by running the Meson build. See docs/embedding.md.
cmake_minimum_required(VERSION 4.4)
project(hgclue LANGUAGES C)

set(CMAKE_FIND_REQUIRED ON)
set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
include(GNUInstallDirs)
find_program(HGCLUE_MESON meson DOC "Meson 1.13 or later, which builds hgclue")
set(HGCLUE_MESON_OPTIONS "" CACHE STRING "A list of additional arguments of `meson setup`")

set(build_directory "${PROJECT_BINARY_DIR}/meson")
set(library_kind static)
if(BUILD_SHARED_LIBS)
  set(library_kind shared)
endif()
list(JOIN CMAKE_C_COMPILER_LAUNCHER " " launcher)
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env "CC=${launcher} '${CMAKE_C_COMPILER}' ${CMAKE_C_COMPILER_ARG1}"
    "${HGCLUE_MESON}" setup --reconfigure "${build_directory}" "${PROJECT_SOURCE_DIR}" -Dtools=false -Dtests=false
    "--default-library=${library_kind}" "-Dc_args=${CMAKE_C_FLAGS}" "-Dc_link_args=${CMAKE_C_FLAGS}"
    --prefix=/ "--libdir=${CMAKE_INSTALL_LIBDIR}" "--includedir=${CMAKE_INSTALL_INCLUDEDIR}"
    -Dpkgconfig.relocatable=true ${HGCLUE_MESON_OPTIONS}
  RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "`meson setup` of hgclue failed (${status}):\n${log}")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS meson.build)

# The package file defines the target with the installed paths, which are replaced by those of the two trees.
include("${build_directory}/lib/cmake/hgclueConfig.cmake")
get_target_property(library hgclue::hgclue IMPORTED_LOCATION)
cmake_path(GET library FILENAME library)
set(library "${build_directory}/lib/${library}")
set_target_properties(hgclue::hgclue PROPERTIES
  IMPORTED_GLOBAL ON IMPORTED_LOCATION "${library}" INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")

add_custom_target(hgclue-build ALL
  COMMAND "${HGCLUE_MESON}" compile -C "${build_directory}" BYPRODUCTS "${library}" VERBATIM)
add_dependencies(hgclue::hgclue hgclue-build)

install(CODE "
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE hgclue_prefix)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [[${HGCLUE_MESON}]] install --no-rebuild -C [[${build_directory}]]
    --destdir \"\$ENV{DESTDIR}\${hgclue_prefix}/\")")
