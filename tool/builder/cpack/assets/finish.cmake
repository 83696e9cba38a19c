# The end of every CPack configuration that Slipway runs. What it writes into $OUTPUT is read afterwards.

# With one thread xz writes other bytes than with more, and 0 means as many as the machine has.
if(DEFINED CPACK_THREADS AND NOT CPACK_THREADS EQUAL 1)
  set(CPACK_THREADS "$ENV{JOBS}")
  if(CPACK_THREADS LESS 2)
    set(CPACK_THREADS 2)
  endif()
endif()

if(CPACK_SET_DESTDIR)
  file(WRITE "$ENV{OUTPUT}/prefix" "${CPACK_INSTALL_PREFIX}")
else()
  file(WRITE "$ENV{OUTPUT}/prefix" "${CPACK_PACKAGING_INSTALL_PREFIX}")
endif()

# An old CPack cannot write zstd, or ignores SOURCE_DATE_EPOCH. dpkg-deb then packs its debs again.
if(NOT CPACK_DEBIAN_COMPRESSION_TYPE)
  set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
endif()
if(CMAKE_VERSION VERSION_LESS 3.13 OR (CMAKE_VERSION VERSION_LESS 3.22 AND CPACK_DEBIAN_COMPRESSION_TYPE MATCHES zstd))
  file(WRITE "$ENV{OUTPUT}/repack" "${CPACK_DEBIAN_COMPRESSION_TYPE}")
  set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
endif()
