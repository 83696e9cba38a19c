# shellcheck shell=bash
# OWNER FOLDER SKIPPED...: gives what is in FOLDER to OWNER, except for the SKIPPED mounts, and keeps every mode.
# Only bash and coreutils, since a minimal image may lack find.
shopt -s globstar dotglob nullglob
owner=$1
folder=$2
shift 2
batch=()
special=()
for path in "$folder"/**; do
    # Most files of a large build are the caller's already.
    if [[ $owner == 0:0 && ! -L $path && -O $path && -G $path ]]; then continue; fi
    for skipped in "$@"; do
        if [[ $path == "$skipped" || $path == "$skipped"/* ]]; then continue 2; fi
    done
    # chown clears the setuid and setgid bits of a file.
    if [[ ! -L $path && -f $path && (-u $path || -g $path) ]]; then special+=("$(stat -c %a "$path")" "$path"); fi
    batch+=("$path")
    if ((${#batch[@]} == 200)); then
        chown -h "$owner" "${batch[@]}"
        batch=()
    fi
done
if ((${#batch[@]} > 0)); then chown -h "$owner" "${batch[@]}"; fi
for ((i = 0; i < ${#special[@]}; i += 2)); do chmod "${special[i]}" "${special[i + 1]}"; done
