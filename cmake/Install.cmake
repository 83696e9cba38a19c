# pip wants the program among its scripts, and has no place for the rest.
if(SKBUILD)
  install(TARGETS slipway DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  return()
endif()

include(GNUInstallDirs)
install(TARGETS slipway)
install(DIRECTORY docs/ DESTINATION "${CMAKE_INSTALL_DOCDIR}")

# The program writes these itself, which a cross-built one cannot do here.
function(install_description kind name folder)
  set(file "${PROJECT_BINARY_DIR}/described/${name}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/described")
  add_custom_command(TARGET slipway POST_BUILD COMMAND slipway describe ${kind} > "${file}" VERBATIM)
  install(FILES "${file}" DESTINATION "${CMAKE_INSTALL_DATADIR}/${folder}")
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  install_description(man slipway.1 man/man1)
  install_description(bash slipway bash-completion/completions)
  install_description(zsh _slipway zsh/vendor-completions)
  install_description(schema recipe.schema.json slipway)
endif()
