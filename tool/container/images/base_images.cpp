#include "container/images/base_images.hpp"

#include <unistd.h>

#include "container/images/logins.hpp"
#include "support/error.hpp"
#include "support/secrets.hpp"

namespace slipway {
namespace {

// The package lists stay, so that no layer has to fetch them again. The host's name and resolver do not.
const Strings bootstrap_flags{"--variant=apt",
                              "--format=tar",
                              "--skip=cleanup/apt/lists",
                              "--aptopt=Acquire::Languages \"none\"",
                              "--aptopt=Acquire::Retries \"3\"",
                              "--dpkgopt=force-unsafe-io",
                              R"(--customize-hook=rm -f "$1/etc/resolv.conf" "$1/etc/hostname")"};

void run_logged(const std::string& what, Command command, const BaseRequest& request, Log& log,
                const std::string& hint = {}) {
    command.timeout = request.timeout;
    command.log = &log;
    const ProcessResult result = run_process(command);
    if (!result.ok()) throw Error{fmt::format("{} failed ({})", what, result.status()), hint};
}

void bootstrap(Engine& engine, const BaseRequest& request, Log& log) {
    if (!find_program("mmdebstrap")) {
        throw Error{"mmdebstrap, which makes Debian images, is not on PATH",
                    "install it, or give this distro an 'image' in a distros folder beside the recipe"};
    }
    const fs::path archive = request.work / "base.tar";
    // A mount namespace of its own, so that a killed run leaves nothing mounted.
    Command command{.argv = {"mmdebstrap", "--mode=unshare"}};
    // It has dash write to its next free descriptor, and dash knows only those up to 9.
    command.free_low_descriptors = true;
    if (::geteuid() == 0) command.env["TMPDIR"] = request.work;
    // apt downloads as its own user, who must be able to get there.
    fs::permissions(request.work, fs::perms::others_exec | fs::perms::group_exec, fs::perm_options::add);
    append(command.argv, bootstrap_flags);
    const RepositoryLogins logins{{.base = request.base}};
    if (!logins.apt_file().empty()) {
        const std::string file = "/etc/apt/auth.conf.d/slipway.conf";
        append(command.argv, {R"(--setup-hook=mkdir -p "$1/etc/apt/auth.conf.d")",
                              fmt::format("--setup-hook=upload {} {}", shell_quote(logins.apt_file().string()), file),
                              fmt::format(R"(--customize-hook=rm "$1{}")", file)});
    }
    append(command.argv, {"--", request.base.bootstrap, archive});
    for (const std::string& mirror : request.base.mirrors) command.argv.push_back(without_logins(mirror));
    run_logged("mmdebstrap", command, request, log,
               "it needs Debian's archive, the package debian-archive-keyring, and without root the package uidmap");
    run_logged(
        "importing the image",
        engine.command({"import", "--change=ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                        archive, request.tag}),
        request, log);
}

void pull(Engine& engine, const BaseRequest& request, Log& log) {
    const std::string& reference = request.base.reference;
    const bool present = run_process(engine.command({"image", "inspect", "--", reference})).ok();
    if (!present || (request.refresh && !reference.starts_with("localhost/"))) {
        run_logged("pulling " + reference, engine.command({"pull", "--", reference}), request, log,
                   fmt::format("check the name; for a private image, run '{} login' first", engine.program()));
    }
    output_of(engine.command({"tag", "--", reference, request.tag}));
}

void build_dockerfile(Engine& engine, const BaseRequest& request, Log& log) {
    const Dockerfile& file = request.base.dockerfile;
    Strings arguments{"build", "--network=host", "--force-rm", "--tag=" + request.tag, "--file=" + file.path.string()};
    append(arguments, engine.limit_flags());
    if (request.refresh) arguments.emplace_back("--no-cache");
    if (engine.is_podman()) {
        arguments.emplace_back("--format=docker");
        // No container has run yet to show whether the default runtime works, and runc always does.
        if (const auto runc = find_program("runc")) arguments.push_back("--runtime=" + runc->string());
    }
    for (const auto& [name, value] : network_variables()) {
        if (lower(name).ends_with("_proxy")) arguments.push_back("--build-arg=" + name);
    }
    arguments.push_back(file.context);
    run_logged("building " + file.path.filename().string(), engine.command(arguments), request, log);
}

}  // namespace

void make_base_image(Engine& engine, const BaseRequest& request, Log& log) {
    if (!request.base.bootstrap.empty()) {
        bootstrap(engine, request, log);
    } else if (!request.base.reference.empty()) {
        pull(engine, request, log);
    } else {
        build_dockerfile(engine, request, log);
    }
}

}  // namespace slipway
