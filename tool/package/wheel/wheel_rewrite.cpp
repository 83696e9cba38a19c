#include "package/wheel/wheel_rewrite.hpp"

#include "model/package_checks.hpp"
#include "model/stack/dependencies.hpp"
#include "package/inspect.hpp"
#include "package/mail_headers.hpp"
#include "package/reader.hpp"
#include "package/wheel/wheel_archive.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

std::string rewritten_metadata(const std::string& text, const WheelSpec& spec) {
    MailHeaders headers{text};
    if (wheel_name(headers.first("Name")) != wheel_name(spec.name)) headers.set("Name", spec.name);
    headers.set("Version", wheel_version(spec));
    if (!spec.requires_python.empty()) headers.set("Requires-Python", spec.requires_python);
    headers.merge(wheel_requirement_lines(spec));
    return headers.fields() == MailHeaders{text}.fields() ? text : headers.text();
}

std::string rewritten_tags(const std::string& text, const WheelSpec& spec) {
    MailHeaders headers{text};
    headers.erase("Tag");
    headers.erase("Build");
    if (!spec.build_tag.empty()) headers.set("Build", spec.build_tag);
    headers.merge(wheel_tag_lines(spec));
    return headers.text();
}

// The ".dist-info" and ".data" folders are named after the version too.
std::vector<WheelFile> renamed_wheel_files(Tree& tree, const std::string& old_info, const WheelSpec& spec,
                                           const WheelEdits& edits) {
    const std::string old_data = fs::path{old_info}.replace_extension(".data");
    const std::string stem = wheel_stem(spec);
    std::vector<WheelFile> files;
    for (const Entry* entry : tree.listing()) {
        if (entry->type == EntryType::folder) continue;
        if (entry->type == EntryType::symlink) {
            throw Error{fmt::format("the built wheel holds the link {}, which pip would install as text", entry->path),
                        "have the build put the file itself there"};
        }
        WheelFile file{entry->path, entry};
        if (is_below(entry->path, old_data)) file.name = stem + ".data" + entry->path.substr(old_data.size());
        if (is_below(entry->path, old_info)) {
            const std::string inner{path_below(entry->path, old_info)};
            if (has(Strings{"RECORD", "RECORD.jws", "RECORD.p7s"}, inner) || edits.files.contains(inner)) continue;
            file.name = fmt::format("{}.dist-info/{}", stem, inner);
            if (inner == "METADATA" || inner == "WHEEL") {
                const auto rewritten = inner == "WHEEL" ? rewritten_tags : rewritten_metadata;
                const std::string text = rewritten(read_file(entry->content->source()), spec);
                file.entry =
                    tree.add_text(file.name, inner == "METADATA" && edits.metadata ? edits.metadata(text) : text);
            }
        }
        files.push_back(std::move(file));
    }
    for (const auto& [inner, text] : edits.files) {
        const std::string name = fmt::format("{}.dist-info/{}", stem, inner);
        if (!text.empty()) files.push_back({name, tree.add_text(name, text)});
    }
    return files;
}

WheelInfo wheel_info_of(const fs::path& wheel) {
    std::optional<WheelInfo> info;
    naming_file(wheel, [&] { info = read_wheel_info(wheel); });
    if (!info) {
        throw Error{wheel.string() + " is not a wheel", "a wheel has one .dist-info folder, with METADATA and WHEEL"};
    }
    return *info;
}

}  // namespace

std::string with_pins_moved(const std::string& metadata, const Strings& names, const Version& from, const Version& to) {
    constexpr std::string_view field = "Requires-Dist:";
    Strings lines = split(metadata, '\n');
    for (std::string& line : lines) {
        if (line.empty()) break;
        const std::string requirement =
            line.starts_with(field) ? trim(split(line, ';').front().substr(field.size())) : "";
        if (requirement.empty() || !has(names, names_in_relation(requirement, Format::wheel).front())) continue;
        for (std::size_t at = line.find('='); at < line.find(';'); at = line.find('=', at + 1)) {
            const std::size_t start = line.find_first_not_of("= ", at);
            if (start == std::string::npos || !contains("=>~", line.substr(at - 1, 1))) continue;
            const std::string stated = line.substr(start, line.find_first_of(",;)+ ", start) - start);
            Mistakes not_a_version;
            not_a_version.attempt([&] {
                if (Version::parse(stated).equals(from)) line.replace(start, stated.size(), to.text());
            });
        }
    }
    return join(lines, "\n");
}

WheelSpec read_wheel_spec(const fs::path& wheel) {
    const WheelInfo info = wheel_info_of(wheel);
    const MailHeaders metadata{info.metadata};
    const Strings version = split(metadata.first("Version") + "+", '+');
    std::array<Strings, 3> tags;
    for (const std::string& tag : MailHeaders{info.wheel}.all("Tag")) {
        const Strings parts = split(tag, '-');
        for (std::size_t i = 0; i < tags.size() && i < parts.size(); ++i) {
            if (!has(tags.at(i), parts[i])) tags.at(i).push_back(parts[i]);
        }
    }
    WheelSpec spec{.name = metadata.first("Name"),
                   .label = version[1],
                   .python_tag = join(tags[0], "."),
                   .abi_tag = join(tags[1], "."),
                   .platform_tag = join(tags[2], "."),
                   .build_tag = MailHeaders{info.wheel}.first("Build")};
    naming_file(wheel, [&] { spec.version = Version::parse(version[0]); });
    return spec;
}

Artifact rewrite_wheel(const fs::path& wheel, const WheelSpec& spec, const WriteOptions& options,
                       const std::string& file, const WheelEdits& edits) {
    check_wheel(spec);
    const std::string old_info = wheel_info_of(wheel).folder;
    const TempDir unpacked;
    unpack_package(wheel, unpacked.path());
    Tree tree{unpacked.path(), ""};
    if (edits.contents) edits.contents(tree);
    ChunkStore chunk_store{tree, std::nullopt};
    const WheelArchive archive{renamed_wheel_files(tree, old_info, spec, edits), spec, chunk_store};
    chunk_store.fill(options.out, options.jobs);

    const PackageOutput output = wheel_output(spec);
    Artifact artifact{.file = file.empty() ? output.file : file, .format = output.format};
    PendingFile pending{options.out / artifact.file};
    Sink sink{pending};
    archive.write(sink, options.epoch);
    artifact.sha256 = sink.sha256_of_all();
    artifact.size = sink.position();
    pending.commit();
    return artifact;
}

}  // namespace slipway
