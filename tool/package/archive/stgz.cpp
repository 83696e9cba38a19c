// A self-extracting installer, which takes the flags of CPack's STGZ:
//   assets/installer.sh   with its '@values@' filled in
//   a tar.gz              named "./PREFIX/...", exactly as in the deb, so that the two are compressed only once
// The script checks the file's size and the gzip CRC before it writes anything, and has tar strip the prefix.
#include "package/archive/tar.hpp"
#include "package/compress/payload.hpp"
#include "package/job.hpp"
#include "support/embedded.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

// The script's length does not depend on the two numbers, so they can be filled in after the payload is written.
std::string installer_script(const PackageJob& job, std::uint64_t payload_start, std::uint64_t file_size) {
    const PackageSpec& package = job.package;
    const Variables values{{"name", package.name},
                           {"version", package.version.text()},
                           {"arch", package.arch},
                           {"subfolder", fs::path{job.output.file}.stem()},
                           {"strip_components", std::to_string(1 + words(package.prefix, "/").size())},
                           {"payload_start", fmt::format("{:<20}", payload_start)},
                           {"file_size", fmt::format("{:<20}", file_size)},
                           {"license", printable(replace_all(package.license_text, "\r\n", "\n"))}};
    std::string script;
    Strings lines = split(embedded_files().at("tool/package/archive/assets/installer.sh"), '\n');
    lines.pop_back();
    for (const std::string& line : lines) {
        const std::string key = line.substr(0, line.find('='));
        script += line == fmt::format("{0}='@{0}@'", key) ? key + "=" + shell_quote(values.at(key)) : line;
        script += '\n';
    }
    return script;
}

}  // namespace

FinishPackage prepare_stgz(const PackageJob& job) {
    Payload payload{tar_sections(job.prefix_entries(), {.prefix = job.prefix(), .times = job.times}), Compression{},
                    job.chunk_store};
    return [&job, payload = std::move(payload)](Sink& sink) {
        sink.write(installer_script(job, 0, 0));
        const std::uint64_t payload_start = sink.position();
        payload.write(sink, job.options.jobs);
        sink.patch(0, installer_script(job, payload_start, sink.position()));
    };
}

}  // namespace slipway
