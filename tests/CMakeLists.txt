# The target `tests` builds every program that a folder below declares.
add_custom_target(tests)

file(GLOB_RECURSE present CONFIGURE_DEPENDS CMakeLists.txt)
foreach(folder IN LISTS folders ITEMS engine/conformance engine/constraints engine/generation)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    add_dependencies(tests ${targets})
  endif()
endforeach()
