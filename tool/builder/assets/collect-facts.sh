# shellcheck shell=bash
# Runs after a build, in its folder of facts. Packaging happens on the host, and needs to know these of the image.
shopt -s nullglob
mkdir -p dpkg cpack
for file in /var/lib/dpkg/info/*.{shlibs,symbols}; do printf '%s\0' "$file"; done | xargs -0r cp -t dpkg
for file in /var/lib/dpkg/info/*.list; do printf '%s\0' "$file"; done |
    { xargs -0r grep -lZ '\.so' || true; } | xargs -0r cp -t dpkg

# The files' owners do not survive the container. Whoever builds stands for root.
find "$DESTDIR" -mindepth 1 \( ! -uid 0 ! -uid "$EUID" -o ! -gid 0 ! -gid "${GROUPS[0]}" \) \
    \( -uid "$EUID" -printf 'root\t0\t' -o -printf '%u\t%U\t' \) \
    \( -gid "${GROUPS[0]}" -printf 'root\t0\t' -o -printf '%g\t%G\t' \) -printf '/%P\0' | LC_ALL=C sort -z >owners
if command -v getcap >/dev/null; then (cd "$DESTDIR" && getcap -r .) | LC_ALL=C sort; fi >capabilities

# The log is searched for this, and these build systems do not print their commands.
grep -rlsE --include=flags.make --include=build.ninja -e '-m(arch|cpu)=native' "$BUILD_DIR" |
    sed -n '1s/$/ passes -march=native/p' || true
if [[ -f $SOURCE_DIR/config.status ]]; then grep -sE '^S\["[A-Z_]*FLAGS"\]=.*-m(arch|cpu)=native' "$SOURCE_DIR/config.status" || true; fi

if [[ -f $BUILD_DIR/CPackConfig.cmake ]] && command -v cmake >/dev/null; then
    cat >read.cmake <<'END'
include("$ENV{BUILD_DIR}/CPackConfig.cmake")
get_cmake_property(names VARIABLES)
foreach(name ${names})
  if(name MATCHES "^CPACK_[A-Z_]+$")
    file(WRITE "cpack/${name}" "${${name}}")
    if(name MATCHES "_FILE(_LICENSE)?$" AND EXISTS "${${name}}" AND NOT "${${name}}" MATCHES "/Templates/CPack")
      configure_file("${${name}}" "cpack/${name}.text" COPYONLY)
    endif()
  endif()
endforeach()
END
    cmake -Wno-dev -P read.cmake || echo "The project's CPack configuration cannot be read."
fi
