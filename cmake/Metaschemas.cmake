set(MASKWRIGHT_METASCHEMAS "" CACHE PATH
    "The folder `schemas` of the jsonschema-specifications package. Found or installed if empty")

# Writes the metaschemas of drafts 4 to 2020-12 as C++ initialisers: {URI, text}.
function(maskwright_embed_metaschemas output)
  set(folder "${MASKWRIGHT_METASCHEMAS}")
  if(NOT folder)
    if(SKBUILD) # pip has installed the package for this build.
      set(python "${Python_EXECUTABLE}")
    endif()
    execute_process(COMMAND bash "${MASKWRIGHT_ROOT}/scripts/find-metaschemas" ${python}
                    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()

  file(GLOB files "${folder}/draft[2467]*/metaschema.json" "${folder}/draft2*/vocabularies/*")
  if(NOT files)
    message(FATAL_ERROR "There are no metaschemas in ${folder}")
  endif()
  set(entries "")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    string(JSON uri ERROR_VARIABLE is_draft4 GET "${text}" "$id")
    if(is_draft4)
      string(JSON uri GET "${text}" id)
    endif()
    string(REPLACE "#" "" uri "${uri}")
    string(APPEND entries "{\"${uri}\", R\"json(${text})json\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT "${output}" CONTENT "@entries@" @ONLY)
endfunction()
