# shellcheck shell=bash
# Runs CPack's generator $GENERATOR with the configuration in $OUTPUT, and makes what it writes there reproducible.
shopt -s nullglob

# Unlike CPack's own variable for such lines, this also reaches a project's own spec file.
printf '%%%s\n' '_buildhost slipway' 'use_source_date_epoch_as_buildtime 1' 'clamp_mtime_to_source_date_epoch 1' \
    'build_mtime_policy clamp_to_source_date_epoch' >"$HOME/.rpmmacros"

if ! cpack -G "$GENERATOR" --config "$OUTPUT/settings.cmake" -B "$OUTPUT"; then
    tail -n 20 /dev/null "$OUTPUT"/_CPack_Packages/*/*/*.{err,log}
    exit 1
fi
cd "$OUTPUT" || exit

sorted_tar() {
    (cd "$1" && find . -mindepth 1 -printf "$2%P\0" | LC_ALL=C sort -z |
        tar -cf - --format=gnu --null --no-recursion -T - --owner=0 --group=0 --numeric-owner \
            --mtime="@$SOURCE_DATE_EPOCH") | gzip -n
}

# CPack adds up the sizes of folders too, which depend on the file system. This counts as dpkg does.
correct_installed_size() {
    local size
    size=$(dpkg-deb --contents "$1" | awk '{ size += $1 ~ /^-/ ? int(($3 + 1023) / 1024) : 1 } END { print size + 0 }')
    rm -rf control
    dpkg-deb --control "$1" control
    sed -i "s/^Installed-Size: .*/Installed-Size: $size/" control/control
    sorted_tar control ./ >control.tar.gz
    ar rDS "$1" control.tar.gz
    rm control.tar.gz
}

for file in *.deb *.ddeb; do
    if command -v dpkg-deb >/dev/null && command -v ar >/dev/null; then correct_installed_size "$file"; fi
    [[ -f repack ]] || continue
    rm -rf tree
    dpkg-deb --raw-extract "$file" tree
    dpkg-deb --root-owner-group "-Z$(<repack)" --build tree "$file"
done

# CPack archives files in the order of their folder, and with the building user's name. An installer's header stays.
for file in *.sh *.tar.gz; do
    lines=0
    if [[ $file == *.sh ]]; then lines=$(($(grep -am1 -oP '^\s*tail .*\+\K[0-9]+(?= .*gunzip)' "$file") - 1)); fi
    rm -rf tree
    mkdir tree
    tail -n "+$((lines + 1))" "$file" | tar -xzpf - -C tree
    {
        head -n "$lines" "$file"
        sorted_tar tree ''
    } >sorted
    chmod --reference="$file" sorted
    mv sorted "$file"
done
