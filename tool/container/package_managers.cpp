#include "container/package_managers.hpp"

#include <fmt/format.h>

#include "container/logins.hpp"
#include "support/embedded.hpp"
#include "support/secrets.hpp"

namespace slipway {
namespace {

std::string container_asset(const std::string& name) {
    return std::string{embedded_files().at("tool/container/assets/" + name + ".sh")};
}

std::string verbs_of(PackageManager manager) {
    if (manager != PackageManager::found) {
        return fmt::format("manager={}\n{}", to_text(manager), container_asset(to_text(manager)));
    }
    return fmt::format(R"(if command -v apt-get >/dev/null; then
{}elif command -v zypper >/dev/null; then
{}elif command -v dnf >/dev/null || command -v yum >/dev/null; then
{}else echo "The image has none of apt, dnf and zypper." >&2; exit 1; fi
)",
                       verbs_of(PackageManager::apt), verbs_of(PackageManager::zypper), verbs_of(PackageManager::dnf));
}

}  // namespace

std::string package_functions(PackageManager manager) { return container_asset("downloads") + verbs_of(manager); }

std::string layer_commands(const Layer& layer) {
    std::string text = layer.before.empty() ? "" : trim(layer.before) + "\n";
    for (const PackageRepository& repository : layer.repositories) {
        Strings call{"add_repository", repository.name, without_logins(repository.url), repository.suite,
                     "keys/" + repository.name};
        if (!login_name(repository.url).empty()) call.push_back(login_name(repository.url));
        text += shell_line(call) + "\n";
    }
    if (!layer.packages.empty()) text += fmt::format("install_packages {}\n", shell_line(layer.packages));
    for (const auto& [manager, packages] : layer.packages_by_manager) {
        text += fmt::format("if [[ $manager == {} ]]; then install_packages {}; fi\n", manager, shell_line(packages));
    }
    if (!layer.python.empty()) text += fmt::format("provide_python {}\n", shell_quote(layer.python));
    if (!layer.script.empty()) text += trim(layer.script) + "\n";
    return text;
}

std::string layer_script(const Layer& layer) {
    const bool uses_manager =
        layer.manager != PackageManager::found || !layer.packages.empty() || !layer.packages_by_manager.empty();
    return (uses_manager ? package_functions(layer.manager) : "") +
           (layer.python.empty() ? "" : container_asset("conda-python")) + layer_commands(layer);
}

std::string list_packages_script() {
    return R"(
if command -v dpkg-query >/dev/null; then
    dpkg-query -W -f '${db:Status-Status} ${binary:Package} ${Version}\n' | sed -n 's/^installed //p'
elif command -v rpm >/dev/null; then
    rpm -qa --qf '%{NAME} %{VERSION}-%{RELEASE}\n'
fi
for record in /opt/slipway/*/conda-meta/*.json; do
    [[ $record =~ ^/opt/slipway/([^/]+)/conda-meta/(.+)-([^-]+-[^-]+)\.json$ ]] || continue
    echo "${BASH_REMATCH[1]}/${BASH_REMATCH[2]} ${BASH_REMATCH[3]}"
done
for record in /opt/slipway/{tools,cmake}/lib/*/site-packages/*.dist-info; do
    [[ $record =~ /([^/-]+)-([^/]+)\.dist-info$ ]] || continue
    echo "tools/${BASH_REMATCH[1]} ${BASH_REMATCH[2]}"
done
)";
}

std::string containerfile(const ImageSpec& image) {
    const BaseImage& base = image.base;
    std::string text;
    if (!base.bootstrap.empty()) {
        text = fmt::format("# mmdebstrap --variant=apt {} base.tar\nFROM scratch\nADD base.tar /\n", base.bootstrap);
    } else if (!base.dockerfile.path.empty()) {
        text = fmt::format("# The image of {}\nARG BASE\nFROM $BASE\n", base.dockerfile.path.filename().string());
    } else {
        text = fmt::format("FROM {}\n", base.reference);
    }
    if (image.layers.empty()) return text;

    std::string functions = package_functions(image.layers.front().manager);
    if (std::ranges::any_of(image.layers, [](const Layer& layer) { return !layer.python.empty(); })) {
        functions += "\n" + container_asset("conda-python");
    }
    text += fmt::format(
        "SHELL [\"bash\", \"-euo\", \"pipefail\", \"-c\"]\nWORKDIR /slipway\n"
        "COPY <<'SLIPWAY_END' functions.sh\n{}SLIPWAY_END\n",
        functions);
    for (const Layer& layer : image.layers) {
        text += fmt::format("\n# {}\n", layer.name);
        for (const PackageRepository& repository : layer.repositories) {
            text += fmt::format("ADD {} keys/{}\n", without_logins(repository.key), repository.name);
        }
        text += fmt::format("RUN <<'SLIPWAY_END'\n. ./functions.sh\n{}SLIPWAY_END\n", layer_commands(layer));
    }
    return text;
}

}  // namespace slipway
