# What `cmake --install` and CPack deliver: the programs, the book, and the helpers as a package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The headers include each other as "common/...", a name too common for a shared include folder.
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/cuda-measured)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/CudaMeasured)
install(DIRECTORY common DESTINATION ${header_folder} COMPONENT helpers)
install(TARGETS measured_common EXPORT helpers INCLUDES DESTINATION ${header_folder})
install(EXPORT helpers NAMESPACE measured:: FILE CudaMeasuredConfig.cmake
  DESTINATION ${package_folder} COMPONENT helpers)
write_basic_package_version_file(CudaMeasuredConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/CudaMeasuredConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT helpers)

get_property(folders DIRECTORY PROPERTY SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH parent)
  if(parent STREQUAL "${PROJECT_SOURCE_DIR}/chapters")
    get_property(programs DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
    foreach(program IN LISTS programs)
      # A chapter whose library is missing has only a target that says so.
      get_target_property(type ${program} TYPE)
      if(type STREQUAL "EXECUTABLE")
        install(TARGETS ${program} RUNTIME COMPONENT programs OPTIONAL)
      endif()
    endforeach()
  endif()
endforeach()

# A book that is there already may hold the reader's own results, so it is kept.
string(CONFIGURE [[
  if(NOT EXISTS "@PROJECT_BINARY_DIR@/book/index.html")
    execute_process(COMMAND "@PROJECT_SOURCE_DIR@/scripts/book"
      --recorded --no-install --build-dir "@PROJECT_BINARY_DIR@" RESULT_VARIABLE failed)
    if(failed)
      message(WARNING "The book is left out. Run scripts/book, then install again.")
    endif()
  endif()
]] build_the_book @ONLY)
install(CODE "${build_the_book}" COMPONENT book)
install(DIRECTORY ${PROJECT_BINARY_DIR}/book DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/cuda-measured
  OPTIONAL COMPONENT book)

install(FILES LICENSE LICENSE.md LICENSE.txt DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/cuda-measured
  OPTIONAL COMPONENT helpers)

set(CPACK_PACKAGE_NAME cuda-measured)
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_VERBATIM_VARIABLES ON)

# CPack would take whatever lies in a folder. This script gives it the tracked files instead.
set(CPACK_SOURCE_INSTALLED_DIRECTORIES "")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_BINARY_DIR}/PackTracked.cmake)
file(CONFIGURE OUTPUT ${CPACK_PRE_BUILD_SCRIPTS} @ONLY CONTENT [[
function(copy_tracked target)
  if(NOT "@Python3_FOUND@" STREQUAL "TRUE")
    message(FATAL_ERROR "An archive needs Python 3.9 or later. Install it, and configure again.")
  endif()
  execute_process(COMMAND "@Python3_EXECUTABLE@" -B -m measured.setup.packing "${target}" ${ARGN}
    WORKING_DIRECTORY "@PROJECT_SOURCE_DIR@/scripts" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(stage "${CPACK_TEMPORARY_INSTALL_DIRECTORY}")
set(headers "${stage}${CPACK_PACKAGING_INSTALL_PREFIX}/@header_folder@")
if(NOT CPACK_INSTALL_CMAKE_PROJECTS)
  copy_tracked("${stage}")
elseif(EXISTS "${headers}/common")
  file(REMOVE_RECURSE "${headers}/common")
  copy_tracked("${headers}" common)
endif()
]])
include(CPack)
