#include "package/tree/debug_symbols.hpp"

#include "elf/gpu_code.hpp"
#include "model/specs/package_spec.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/process.hpp"

namespace slipway {
namespace {

std::string objcopy_for(const std::string& arch) {
    const std::map<std::string, std::string> odd_triplets{{"ppc64le", "powerpc64le-linux-gnu"},
                                                          {"armv7l", "arm-linux-gnueabihf"}};
    const std::string triplet = odd_triplets.contains(arch) ? odd_triplets.at(arch) : arch + "-linux-gnu";
    std::string program = arch == host_architecture() ? "objcopy" : triplet + "-objcopy";
    if (!find_program(program)) throw Error{"splitting debug symbols needs " + program, "install binutils for " + arch};
    return program;
}

struct SymbolSplit {
    const Content* content;
    // The path is relative to .build-id.
    std::string name;
    fs::path symbols;
    fs::path stripped;
};

void run_symbol_split(const std::string& objcopy, const SymbolSplit& split) {
    const std::string source = fs::absolute(split.content->source());
    fs::create_directories(split.symbols.parent_path());
    output_of({.argv = {objcopy, "--only-keep-debug", "--compress-debug-sections", source, split.symbols}});
    output_of({.argv = {objcopy, "--strip-unneeded", "--remove-section=.gnu_debuglink",
                        "--add-gnu-debuglink=" + split.symbols.string(), source, split.stripped}});
    const std::optional<ElfFile> result = read_elf(split.stripped);
    if (!result || !result->damage.empty() || gpu_code_digest(split.stripped) != gpu_code_digest(source)) {
        throw Error{fmt::format("{} damaged its stripped copy of {}", objcopy, source),
                    "use a newer binutils, or do not split debug symbols"};
    }
}

}  // namespace

Listing split_debug_symbols(Tree& tree, const std::string& arch, int jobs, Strings& warnings) {
    std::vector<SymbolSplit> splits;
    for (const Content& content : tree.contents()) {
        if (!content.elf || content.elf->arch != arch || !content.elf->has_symbols) continue;
        const std::string& id = content.elf->build_id;
        if (id.size() <= 2) {
            warnings.push_back(fmt::format(
                "{} keeps its symbols, since it has no build id; link it with -Wl,--build-id", content.name));
            continue;
        }
        if (content.elf->has_appended_data) {
            warnings.push_back(fmt::format(
                "{} keeps its symbols, since stripping would drop the data after its last section", content.name));
            continue;
        }
        const std::string name = fmt::format("{}/{}.debug", id.substr(0, 2), id.substr(2));
        splits.push_back({&content, name, tree.scratch_file() / name, tree.scratch_file()});
    }
    if (splits.empty()) {
        warnings.emplace_back("no program or library has symbols to split, so the debug packages are empty");
        return {};
    }
    const std::string objcopy = objcopy_for(arch);
    parallel_for(splits.size(), jobs, [&](std::size_t index) { run_symbol_split(objcopy, splits[index]); });

    Listing entries;
    std::set<std::string> names;
    for (const SymbolSplit& split : splits) {
        tree.replace_content(*split.content, split.stripped);
        if (names.insert(split.name).second) {
            entries.push_back(tree.add_file("usr/lib/debug/.build-id/" + split.name, split.symbols));
        }
    }
    return tree.with_parents(std::move(entries));
}

}  // namespace slipway
