#include "recipe/distros.hpp"

#include <mutex>

#include "model/specs/package_spec.hpp"
#include "model/version.hpp"
#include "recipe/paths.hpp"
#include "recipe/schema.hpp"
#include "support/embedded.hpp"
#include "yaml/view.hpp"

namespace slipway {
namespace {

constexpr std::string_view families_file = "_gpu-families";

// The keys of `over` replace those of `under`; `vars` and `tools` do so one entry at a time.
Node overlaid(Node under, const Node& over) {
    if (over.find("image") != nullptr || over.find("bootstrap") != nullptr) {
        std::erase_if(under.items, [](const Node& entry) { return entry.key == "image" || entry.key == "bootstrap"; });
    }
    for (const Node& entry : over.items) {
        const auto old = std::ranges::find(under.items, entry.key, &Node::key);
        if (old == under.items.end()) {
            under.items.push_back(entry);
        } else {
            *old = entry.key == "vars" || entry.key == "tools" ? overlaid(*old, entry) : entry;
        }
    }
    under.kind = Node::Kind::map;
    under.location = over.location;
    return under;
}

PackageManager manager_from(const View& view, PackageManager fallback) {
    for (const PackageManager manager : {PackageManager::apt, PackageManager::dnf, PackageManager::zypper}) {
        if (view.text() == to_text(manager)) return manager;
    }
    return fallback;
}

Layer layer_from(const View& view, const std::string& name, PackageManager manager) {
    Layer layer{.name = name,
                .manager = manager,
                .before = view["before"].script(),
                .packages = view["packages"].texts(),
                .script = view["run"].script()};
    for (const View& repository : view["repositories"].items()) {
        layer.repositories.push_back({.name = repository["name"].text(),
                                      .url = repository["url"].text(),
                                      .suite = repository["suite"].text(),
                                      .key = repository["key"].text()});
        if (made_of(layer.repositories.back().name, "._-")) continue;
        repository["name"].fail("a repository's name becomes a file name", "use letters, digits, '.', '_' and '-'");
    }
    return layer;
}

// A bound of "5.2" also includes 5.2.3.
bool within(const std::string& rocm, const View& offer) {
    const auto compare_to = [&](const std::string& bound) {
        return rocm.starts_with(bound + ".") ? std::weak_ordering::equivalent : compare_dotted(rocm, bound);
    };
    if (offer["version"]) return std::is_eq(compare_dotted(rocm, offer["version"].text()));
    return std::is_gteq(compare_to(offer["from"].text("0"))) &&
           (offer["to"].text().empty() || std::is_lteq(compare_to(offer["to"].text())));
}

std::optional<View> rocm_offer(const View& file, const std::string& rocm) {
    for (const View& offer : file["rocm"].items()) {
        if (within(rocm, offer)) return offer;
    }
    return std::nullopt;
}

RocmInstall rocm_from(const View& offer, const std::string& rocm, PackageManager manager) {
    RocmInstall install{.build = layer_from(offer, "rocm" + rocm, manager),
                        .prefix = offer["prefix"].text("/opt/rocm")};
    install.runtime = install.build;
    install.runtime.name += "-runtime";
    install.runtime.packages = offer["runtime"].texts();
    return install;
}

Scope distro_scope(const Node& file, const std::string& rocm, const std::string& mirror) {
    Scope scope;
    add_rocm_names(rocm, scope);
    scope.values["machine"] = {host_architecture()};
    for (const auto& [name, value] : View{file, scope}["vars"].table()) scope.values["vars." + name] = {value};
    if (!mirror.empty()) scope.values["vars.mirror"] = {mirror};
    return scope;
}

}  // namespace

void Distros::add(const std::string& name, Node file, Mistakes& mistakes) {
    check_shape(file, name == families_file ? shapes::table(shapes::texts()) : distro_shape(), mistakes);
    files_[name] = std::make_shared<const Node>(overlaid(files_.contains(name) ? *files_.at(name) : Node{}, file));
}

Distros::Distros(const std::vector<fs::path>& own_folders, Mistakes& mistakes) {
    static const auto built_in = [] {
        Distros distros;
        Mistakes found;
        for (const auto& [path, text] : embedded_files()) {
            if (path.starts_with("distros/"))
                distros.add(fs::path{path}.stem(), parse_yaml(std::string{path}, text, found), found);
        }
        found.throw_if_any();
        return distros.files_;
    }();
    files_ = built_in;
    std::vector<fs::path> own_files;
    for (const fs::path& folder : own_folders) mistakes.attempt([&] { append(own_files, folder_entries(folder)); });
    for (const fs::path& path : own_files) {
        if ((path.extension() != ".yaml" && path.extension() != ".yml") || path.stem().string().starts_with('.'))
            continue;
        has_own_files_ = true;
        mistakes.attempt([&] { add(path.stem(), load_yaml(path, mistakes), mistakes); });
    }
    const Scope nothing;
    for (const View& family : View{*files_.at(std::string{families_file}), nothing}.entries()) {
        mistakes.attempt([&] { gpu_families_[family.key()] = family.texts(); });
    }
}

Strings Distros::names() const {
    Strings names = keys_of(files_);
    std::erase_if(names, [](const std::string& name) { return name.starts_with('_'); });
    return names;
}

Node Distros::with_parents(const std::string& name, std::size_t depth) const {
    const Node& file = *files_.at(name);
    const Node* parent = file.find("extends");
    if (parent == nullptr) return file;
    if (!files_.contains(parent->text)) {
        throw UsageError{parent->location, fmt::format("unknown distro '{}'", parent->text),
                         suggest(parent->text, keys_of(files_))};
    }
    if (depth > files_.size()) {
        throw UsageError{parent->location, "these distro files extend each other in a circle",
                         "a file with a built-in name already starts from the built-in one: remove 'extends'"};
    }
    return overlaid(with_parents(parent->text, depth + 1), file);
}

std::string Distros::rocm_choices(const std::string& name, const std::string& rocm) const {
    Strings offers{"none"};
    Strings other_distros;
    for (const std::string& other : names()) {
        const Node file = with_parents(other, 0);
        const Scope scope = distro_scope(file, rocm, "");
        if (rocm_offer({file, scope}, rocm)) other_distros.push_back(other);
        if (other != name) continue;
        for (const View& offer : View{file, scope}["rocm"].items()) {
            const std::string range =
                offer["from"].text() + (offer["to"].text().empty() ? " and later" : " to " + offer["to"].text());
            offers.push_back(offer["version"].text(range));
        }
    }
    return fmt::format("{} has: {}. ROCm {} is on: {}. Exclude this pair in the matrix", name, join(offers, ", "), rocm,
                       other_distros.empty() ? "no distro" : join(other_distros, ", "));
}

std::shared_ptr<const Distro> Distros::resolve_once(const std::string& name, const std::string& rocm,
                                                    const std::string& mirror) const {
    if (has_own_files_) return std::make_shared<const Distro>(resolve(name, rocm, mirror));
    static std::mutex mutex;
    static std::map<Strings, std::shared_ptr<const Distro>> built_in;
    const std::scoped_lock lock{mutex};
    std::shared_ptr<const Distro>& distro = built_in[{name, rocm, mirror}];
    if (!distro) distro = std::make_shared<const Distro>(resolve(name, rocm, mirror));
    return distro;
}

Distro Distros::resolve(const std::string& name, const std::string& rocm, const std::string& mirror) const {
    if (!has(names(), name)) throw UsageError{fmt::format("unknown distro '{}'", name), suggest(name, names())};
    const Node node = with_parents(name, 0);
    const Scope scope = distro_scope(node, rocm, mirror);
    const View file{node, scope};

    Distro distro{.name = name,
                  .base = {.bootstrap = file["bootstrap"].text(),
                           .mirrors = file["mirrors"].texts(),
                           .reference = file["image"].text()},
                  .manager = manager_from(file["package-manager"], PackageManager::found),
                  .compression = file["compression"].texts(),
                  .glibc = file["glibc"].text()};
    if (distro.base.bootstrap.empty() == distro.base.reference.empty()) {
        file.fail("a distro needs one of 'image' and 'bootstrap'", "or start from another with 'extends'");
    }
    if (!file["package-manager"]) file.fail("a distro needs 'package-manager'", "choose from: apt, dnf, zypper");
    const Format usual_format = distro.manager == PackageManager::apt ? Format::deb : Format::rpm;
    distro.format = parse_format(file["format"].choice(system_package_names(), to_text(usual_format)));
    distro.installer = manager_from(file["installer"], distro.manager);
    distro.setup = layer_from(file["setup"], "setup", distro.manager);
    distro.installer_setup = layer_from(file["installer-setup"], to_text(distro.installer), distro.manager);
    for (const View& tool : file["tools"].entries()) distro.tools[tool.key()] = tool.texts();
    for (const View& python : file["python"].items()) {
        distro.pythons[python["version"].text()] = {python["runtime"].texts(), python["packages"].texts()};
        if (distro.default_python.empty()) distro.default_python = python["version"].text();
    }
    const auto comes_with_image = [](const auto& python) { return python.second.runtime.empty(); };
    distro.is_plain = !has_own_files_ && std::ranges::none_of(distro.pythons, comes_with_image);
    if (rocm == "none") return distro;
    const std::optional<View> offer = rocm_offer(file, rocm);
    if (!offer) throw UsageError{fmt::format("there is no ROCm {} for {}", rocm, name), rocm_choices(name, rocm)};
    distro.rocm = rocm_from(*offer, rocm, distro.manager);
    return distro;
}

Strings Distros::gpu_targets(const Strings& names) const {
    const auto is_known = [&](const std::string& name) {
        return std::ranges::any_of(
            gpu_families_, [&](const auto& family) { return family.first == name || has(family.second, name); });
    };
    Strings targets;
    for (const std::string& name : words(join(names, ";"), ";, ")) {
        // A target may carry features, as in gfx90a:xnack+.
        if (!is_known(split(name, ':').front()) || !made_of(name, ":+-")) {
            std::set<std::string> known;
            for (const auto& [family, members] : gpu_families_) {
                known.insert(family);
                known.insert(members.begin(), members.end());
            }
            throw UsageError{
                fmt::format("unknown GPU target or family '{}'", name),
                fmt::format("choose from: {}; or add it in distros/{}.yaml", fmt::join(known, ", "), families_file)};
        }
        const auto family = gpu_families_.find(name);
        add_distinct(targets, family == gpu_families_.end() ? Strings{name} : family->second);
    }
    return targets;
}

void add_rocm_names(const std::string& rocm, Scope& scope) {
    std::vector<std::uint64_t> parts;
    for (const std::string& part : split(rocm, '.')) parts.push_back(parse_number(part).value_or(0));
    parts.resize(3);
    const std::string full = fmt::format("{}", fmt::join(parts, "."));
    scope.values["rocm"] = {rocm};
    scope.values["rocm.major"] = {std::to_string(parts[0])};
    scope.values["rocm.minor"] = {std::to_string(parts[1])};
    scope.values["rocm.patch"] = {std::to_string(parts[2])};
    scope.values["rocm.number"] = {std::to_string(parts[0] * 10000 + parts[1] * 100 + parts[2])};
    scope.values["rocm.full"] = {full};
    scope.values["rocm.short"] = {parts[2] == 0 ? full.substr(0, full.size() - 2) : full};
}

}  // namespace slipway
