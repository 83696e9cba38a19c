#include "harness/packages.hpp"

#include <sys/stat.h>

#include <random>

#include "support/hashing/hash.hpp"

namespace slipway::test {
namespace {

// rpm changes its root folder, which anyone may do in a user namespace.
constexpr const char* installer_functions = R"sh(
export LC_ALL=C.UTF-8 TZ=UTC PATH=$PATH:/usr/sbin:/sbin
python() { /usr/bin/python3 "$@"; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else unshare -r "$@"; fi; }
dpkg_in() {
    mkdir -p "$1"/var/lib/dpkg/{info,updates}
    touch "$1/var/lib/dpkg/status"
    as_root dpkg --root="$PWD/$1" --log=/dev/null --force-script-chrootless --force-unsafe-io \
        --path-include='*' "${@:2}"
}
rpm_in() { as_root rpm --root "$PWD/$1" --dbpath /rpmdb "${@:2}"; }
pip_in() {
    python -m pip --isolated install --quiet --no-index --no-cache-dir --no-compile --disable-pip-version-check \
        --target "$1" "${@:2}"
}
)sh";

std::map<std::string, struct stat> statuses_below(const fs::path& folder) {
    std::map<std::string, struct stat> statuses;
    for (const auto& item : fs::recursive_directory_iterator{folder}) {
        ::lstat(item.path().c_str(), &statuses[item.path().lexically_relative(folder)]);
    }
    return statuses;
}

}  // namespace

const std::string plain_tree = R"sh(
mkdir -p bin a a.b 'two  spaces' "deep/$(printf 'd%.0s' {1..90})/$(printf 'e%.0s' {1..200})"
printf '#!/bin/sh\necho ran "$@"\n' > bin/tool; chmod 755 bin/tool
touch empty-file
for name in a/b a.b/c a-b 'two  spaces/ leading' 'é漢字' 'comma,"quote"' "it's" '-dash' '$(id)%{name}*?[' \
        "$(printf 'n%.0s' {1..89})" "$(printf 'n%.0s' {1..90})" "$(printf 'n%.0s' {1..120})"; do
    printf '%s\n' "$name" > "./$name"
done
for folder in deep/d*/e*; do echo deep > "$folder/leaf"; done
seq 400000 > numbers
for size in 1 511 512 513 32767 32768 65535 65536 1048575 1048576 1048577; do head -c $size numbers > size-$size; done
gzip -n < numbers > numbers.gz
)sh";

const std::string awkward_tree = plain_tree + R"sh(
mkdir empty sticky private read-only; chmod 1777 sticky; chmod 700 private
ln -s bin/tool link; ln -s /nowhere dangling; ln -s a folder-link; ln -s "$(printf 't%.0s' {1..120})" long-link
ln numbers a/numbers; ln numbers zz-numbers; ln a-b a/small-twin; ln empty-file empty-twin
echo x > setuid; chmod 4755 setuid; echo x > setgid; chmod 2750 setgid; echo x > secret; chmod 600 secret
echo x > 'back\slash'; echo x > $'latin-\xe9'; echo x > $'tab\there'; echo x > 'trailing '
echo x > read-only/file; ln -s file read-only/link; chmod 444 read-only/file; chmod 555 read-only
)sh";

const std::string program_tree = R"sh(
mkdir bin lib include
echo 'int answer(double x);' > include/demo.h
echo 'double exp(double); int answer(double x) { return 41 + (int)exp(x); }' |
    gcc -g -xc - -shared -fPIC -lm -Wl,--build-id,-soname,libdemo.so.1 -o lib/libdemo.so.1.2
chmod 644 lib/libdemo.so.1.2; ln -s libdemo.so.1.2 lib/libdemo.so.1; ln -s libdemo.so.1 lib/libdemo.so
printf '#include <stdio.h>\n#include <demo.h>\nint main() { printf("%%d\\n", answer(0)); }' |
    gcc -g -xc - -Iinclude -Llib -ldemo -Wl,--build-id,-rpath,'$ORIGIN/../lib' -o bin/tool
)sh";

TreeListing listing_of(const fs::path& folder) {
    TreeListing listing;
    std::map<ino_t, std::string> first_names;
    for (const auto& [path, status] : statuses_below(folder)) {
        std::string& text = listing[path] = fmt::format("{:o}", status.st_mode);
        if (S_ISLNK(status.st_mode)) text += " -> " + fs::read_symlink(folder / path).string();
        if (!S_ISREG(status.st_mode)) continue;
        text += " " + sha256_of_file(folder / path);
        if (const auto [first, is_new] = first_names.emplace(status.st_ino, path); !is_new)
            text += " = " + first->second;
    }
    return listing;
}

TreeListing files_of(const fs::path& folder) {
    TreeListing files;
    for (const auto& [path, status] : statuses_below(folder)) {
        if (S_ISREG(status.st_mode))
            files[path] = sha256_of_file(folder / path) + ((status.st_mode & 0111U) != 0 ? " x" : "");
    }
    return files;
}

PackWorkspace::PackWorkspace(const std::string& script) { run("mkdir tree; cd tree\n" + script); }

ProcessResult PackWorkspace::try_pack(const std::string& formats, const Strings& flags, const Variables& env) const {
    Strings arguments{"pack", "tree", "--format", formats};
    if (!has(flags, "--name")) append(arguments, {"--name", "demo"});
    if (!has(flags, "--version")) append(arguments, {"--version", "1.0.0"});
    append(arguments, flags);
    return slipway_in(path(), arguments, env);
}

std::string PackWorkspace::pack(const std::string& formats, const Strings& flags, const Variables& env) const {
    const ProcessResult result = try_pack(formats, flags, env);
    INFO(result.err);
    REQUIRE(result.ok());
    return result.err;
}

std::string PackWorkspace::refusal(const std::string& formats, const Strings& flags) const {
    const ProcessResult result = try_pack(formats, flags);
    REQUIRE((result.exit_code == 1 || result.exit_code == 2));
    CHECK((!fs::exists(*this / "dist") || fs::is_empty(*this / "dist")));
    CHECK_THAT(result.err, Contains("hint: "));
    return result.err;
}

std::string PackWorkspace::run(const std::string& script) const { return shell(path(), installer_functions + script); }

std::optional<std::string> uv_install_command(const PackWorkspace& work) {
    const std::optional<fs::path> installed = find_program("uv");
    const Command fetch{
        .argv = {"/usr/bin/python3", "-m", "pip", "install", "--retries=1", "--target", work / "uv", "uv"}};
    if (!installed && !run_process(fetch).ok()) return std::nullopt;
    return shell_quote(installed.value_or(work / "uv/bin/uv").string()) +
           " pip install --quiet --offline --no-cache --no-config --no-index --python /usr/bin/python3";
}

std::string noise(std::size_t size, unsigned seed) {
    std::mt19937 random{seed};
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
}

}  // namespace slipway::test
