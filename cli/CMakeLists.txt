# The flags of every command, and all of `check` and `conform`.
add_library(command_line OBJECT check.cpp conform.cpp main.cpp schema_flags.cpp)
maskwright_defaults(command_line)
maskwright_group_by_folder(command_line)
target_compile_definitions(command_line PRIVATE MASKWRIGHT_VERSION="${PROJECT_VERSION}")
target_include_directories(command_line PUBLIC "${MASKWRIGHT_ROOT}/model/include")
target_link_libraries(command_line PUBLIC maskwright::conformance PRIVATE CLI11::CLI11)

if(MASKWRIGHT_SERVER)
  maskwright_program(maskwright
    SOURCES batch.cpp generate.cpp sample_prompt.cpp serve.cpp
    LINK command_line maskwright::server)
endif()

if(MASKWRIGHT_PYTHON) # What `python -m maskwright` runs.
  maskwright_program(_commands
    SOURCES without_models.cpp ../model/progress_bar.cpp ../model/source/hub_name.cpp
            ../model/system.cpp
    LINK command_line)
  set_target_properties(_commands PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
