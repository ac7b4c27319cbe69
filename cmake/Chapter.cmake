# add_chapter(<slug> [LIBRARIES <target>...] [EXTRA_PROGRAMS <name>...]
#             [ONLY_ARCHITECTURE <architecture>] [SPECIFIC_ARCHITECTURE <architecture>])
#
# Builds <slug>.cu as bin/<slug>, and each extra <name>.cu as bin/<name> along with it.
# ONLY_ARCHITECTURE, such as 90a, is for instructions that one kind of GPU alone has.
# SPECIFIC_ARCHITECTURE is for a program that leaves such kernels out on every other kind.
function(add_chapter slug)
  cmake_parse_arguments(PARSE_ARGV 1 chapter ""
    "ONLY_ARCHITECTURE;SPECIFIC_ARCHITECTURE" "LIBRARIES;EXTRA_PROGRAMS")
  # A toolkit that lacks one library still builds the other chapters.
  foreach(library IN LISTS chapter_LIBRARIES)
    if(library MATCHES "^CUDA::(.*)" AND NOT TARGET ${library})
      set(why "${slug} needs lib${CMAKE_MATCH_1}, which this CUDA Toolkit lacks.")
      string(APPEND why " Install it (in conda, lib${CMAKE_MATCH_1}-dev), and configure again.")
      message(WARNING "${why}")
      add_custom_target(${slug} COMMAND ${CMAKE_COMMAND} -E echo "${why}"
        COMMAND ${CMAKE_COMMAND} -E false VERBATIM)
      return()
    endif()
  endforeach()
  foreach(program ${slug} ${chapter_EXTRA_PROGRAMS})
    add_executable(${program} ${program}.cu)
    target_link_libraries(${program} PRIVATE measured::common measured_warnings ${chapter_LIBRARIES})
    # Line numbers let the profiler and the sanitizer name source lines, and cost no speed.
    target_compile_options(${program} PRIVATE -lineinfo)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    # CMake takes the toolkit's folder for one that the loader knows. With conda's toolkit it is not.
    foreach(library IN LISTS chapter_LIBRARIES)
      set_property(TARGET ${program} APPEND PROPERTY BUILD_RPATH $<TARGET_FILE_DIR:${library}>)
      set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH $<TARGET_FILE_DIR:${library}>)
    endforeach()
    if(chapter_ONLY_ARCHITECTURE)
      build_only_for(${program} ${chapter_ONLY_ARCHITECTURE})
    elseif(chapter_SPECIFIC_ARCHITECTURE)
      build_specifically_for(${program} ${chapter_SPECIFIC_ARCHITECTURE})
    endif()
  endforeach()
  if(chapter_EXTRA_PROGRAMS)
    add_dependencies(${slug} ${chapter_EXTRA_PROGRAMS})
  endif()
  if(Python3_FOUND)
    stamp_build_facts(${slug})
  endif()
endfunction()

# add_project(<name>)
#
# Builds projects/<name> as bin/<name>, when that target is asked for.
function(add_project name)
  add_chapter(${name})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  set(${name}_ANSWER "" CACHE FILEPATH "Your answer to the project ${name}")
  if(${name}_ANSWER)
    target_compile_definitions(${name} PRIVATE ANSWER="${${name}_ANSWER}")
  endif()
endfunction()

# Builds a target for one architecture, whichever were chosen. The flag is written out because
# CMake 3.22 does not know names such as 90a.
function(build_only_for target architecture)
  set_target_properties(${target} PROPERTIES
    CUDA_ARCHITECTURES OFF MEASURED_ONLY_ARCHITECTURE ${architecture})
  target_compile_options(${target} PRIVATE
    -gencode=arch=compute_${architecture},code=sm_${architecture})
endfunction()

# Builds a target for the chosen architectures, but for 90a, say, in place of 90.
function(build_specifically_for target architecture)
  string(REGEX MATCH "[0-9]+" plain ${architecture})
  set(others ${CMAKE_CUDA_ARCHITECTURES})
  list(TRANSFORM others REPLACE "^${plain}$" "${plain}-virtual")
  list(REMOVE_ITEM others ${plain}-real)
  # A name such as "native" may stand for it too. Given both, the driver takes the specific code.
  if(others STREQUAL CMAKE_CUDA_ARCHITECTURES AND NOT others MATCHES "native|all")
    return()
  elseif(NOT others)
    set(others OFF)
  endif()
  set_target_properties(${target} PROPERTIES
    CUDA_ARCHITECTURES "${others}" MEASURED_SPECIFIC_ARCHITECTURE ${architecture})
  target_compile_options(${target} PRIVATE
    -gencode=arch=compute_${architecture},code=sm_${architecture})
endfunction()

# Compiles the flags and the hash of the code into the program, for its results file.
function(stamp_build_facts slug)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  string(REPLACE ";" "," architectures "${CMAKE_CUDA_ARCHITECTURES}")
  get_target_property(only ${slug} MEASURED_ONLY_ARCHITECTURE)
  get_target_property(specific ${slug} MEASURED_SPECIFIC_ARCHITECTURE)
  if(only)
    set(architectures ${only})
  elseif(specific)
    string(APPEND architectures ",${specific}")
  endif()
  set(flags "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${build_type}} -lineinfo arch=${architectures}")
  # The hasher knows which of the helpers count.
  file(GLOB code CONFIGURE_DEPENDS *.cu *.cuh *.hpp *.py ../*.cuh ${PROJECT_SOURCE_DIR}/common/*)
  set(hasher ${PROJECT_SOURCE_DIR}/scripts/measured/results/code_hash.py)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/measured_build.h)
  add_custom_command(OUTPUT ${header}
    COMMAND Python3::Interpreter ${hasher} ${CMAKE_CURRENT_SOURCE_DIR} ${header} "${flags}"
    DEPENDS ${code} ${hasher}
    COMMENT "Hashing the code of ${slug}"
    VERBATIM)
  target_sources(${slug} PRIVATE ${header})
  target_include_directories(${slug} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
