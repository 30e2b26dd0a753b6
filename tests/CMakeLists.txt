# The target `tests` builds every program that a folder below declares.
add_custom_target(tests)

set(folders grammar kernels fsm conformance engine/constraints)
if(MASKWRIGHT_SERVER)
  list(APPEND folders model engine/generation server fuzz)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  add_dependencies(tests ${targets})
endforeach()
