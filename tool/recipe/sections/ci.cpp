#include "recipe/sections/ci.hpp"

#include <fmt/format.h>

#include <set>

#include "recipe/distro_layer.hpp"
#include "yaml/shape.hpp"
#include "yaml/view.hpp"

namespace slipway {
namespace {

bool any_node(const Node* node, const std::function<bool(const Node&)>& matches) {
    if (node == nullptr) return false;
    return matches(*node) ||
           std::ranges::any_of(node->items, [&](const Node& item) { return any_node(&item, matches); });
}

bool has_key(const Node* node, const Strings& keys) {
    return any_node(node, [&](const Node& each) { return has(keys, each.key); });
}

// A bucket's URL may come from an input. Its provider is then unknown, so the secrets of both are listed.
Strings bucket_secrets(const Node* node) {
    const auto mentions = [&](std::string_view scheme) {
        return any_node(node, [&](const Node& each) { return contains(each.text, scheme); });
    };
    const bool unknown = !mentions("s3://") && !mentions("gs://") && has_key(node, {"bucket", "archives"}) &&
                         any_node(node, [](const Node& each) { return each.text.starts_with("${{"); });
    Strings names;
    if (unknown || mentions("s3://")) append(names, {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"});
    if (unknown || mentions("gs://")) append(names, {"GS_ACCESS_KEY_ID", "GS_SECRET_ACCESS_KEY"});
    return names;
}

Strings variable_names(const View& list) {
    for (const View& item : list.items()) {
        const std::string name = lower(item.text());
        if (has(Strings{"recipe", "channel", "date", "shard"}, name) || name.starts_with("github_") ||
            name.starts_with("input_")) {
            item.fail(fmt::format("the workflow sets '{}' itself", item.text()), "remove it, or use another name");
        }
        if (made_of(item.text(), "_") && !item.text().empty() && !parse_number(item.text().substr(0, 1))) continue;
        item.fail(fmt::format("'{}' is not a variable name", item.text()), "use letters, digits and '_'");
    }
    return list.texts();
}

std::vector<CiInput> ci_inputs(const Node* declared) {
    constexpr std::size_t most_inputs = 24;
    std::vector<CiInput> inputs;
    if (declared == nullptr) return inputs;
    // A value with an expression stays empty in the workflow. Empty inputs are not passed on, so Slipway evaluates it
    // itself.
    const auto literal = [](const Node* node) { return node == nullptr || node->compiled ? "" : node->text; };
    for (const Node& input : declared->items) {
        if (!made_of(input.key, "_-") || parse_number(input.key.substr(0, 1)) || inputs.size() == most_inputs) {
            throw UsageError{input.key_location, fmt::format("a workflow cannot have the input '{}'", input.key),
                             fmt::format("it takes up to {}, named with letters, digits, '_' and '-'", most_inputs)};
        }
        const Node* fallback = input.kind == Node::Kind::map ? input.find("default") : &input;
        inputs.push_back({input.key, literal(input.find("description")), literal(fallback),
                          lower(literal(input.find("required"))) == "true" && fallback == nullptr});
    }
    return inputs;
}

bool asks_for_attestation(const Node& root) {
    const Node* attest = root.find("attest");
    const Node* github = attest == nullptr ? nullptr : attest->find("github");
    if (github != nullptr && github->compiled)
        throw UsageError{github->location, "'github' is read before there is a release, so it takes no expression",
                         "write true or false"};
    return github != nullptr && lower(github->text) == "true";
}

void check_slipway_pin(const View& section, const CiSettings& ci) {
    if (!section["slipway"]) return;
    if (!ci.install.empty()) section["slipway"].fail("'slipway' and 'install' exclude each other", "remove one");
    if (!ci.slipway_url.starts_with("https://") && !ci.slipway_url.starts_with("http://"))
        section["slipway"]["url"].fail("this is not a web address",
                                       "name the folder that has Slipway's archives and SHA256SUMS");
    if (ci.slipway_sha256.empty())
        section["slipway"].fail("'sha256' is empty", "give what `sha256sum SHA256SUMS` prints for that release");
}

CiSettings read_own_ci(const Recipe& recipe) {
    const Node& root = recipe.root;
    any_node(root.find("ci"), [](const Node& node) {
        if (!node.compiled) return false;
        throw UsageError{node.location, "'ci' is read before there is a release, so it takes no expressions",
                         "write the value out"};
    });
    const Scope nothing;
    const View section = View{root, nothing}["ci"];
    const Node* publish = root.find("publish");
    const Node* prefix = root.find("tag-prefix");
    const bool has_fixed_prefix = prefix != nullptr && !prefix->compiled && !prefix->text.empty();
    CiSettings ci{
        .name = root.find("name")->compiled ? "slipway" : root.find("name")->text,
        .inputs = ci_inputs(root.find("inputs")),
        .install = section["install"].text(),
        .slipway_url = section["slipway"]["url"].text(),
        .slipway_sha256 = read_sha256(section["slipway"]["sha256"]),
        .runner = section["runner"] ? section["runner"].texts() : Strings{"ubuntu-24.04"},
        .tags = section["tags"] ? section["tags"].texts() : Strings{(has_fixed_prefix ? prefix->text : "v") + "*"},
        .branches = section["branches"].texts(),
        .nightly = section["nightly"].text("17 3 * * *"),
        .pull_requests = section["pull-requests"].text("build"),
        .base_branches = section["base-branches"].texts(),
        .builds_drafts = section["draft-pull-requests"].flag(true),
        .paths = section["paths"].texts(),
        .timeout = section["timeout"].duration(std::chrono::hours{6}),
        .cache_size = section["cache-size"].text("1G"),
        .variables = variable_names(section["variables"]),
        .secrets = variable_names(section["secrets"]),
        .build_secrets = bucket_secrets(root.find("source")),
        .publish_secrets = bucket_secrets(publish),
        .publishes = publish != nullptr,
        .writes_to_repository = has_key(publish, {"github", "branch"}),
        .has_benchmarks = has_key(root.find("checks"), {"benchmark"}),
        .signs = root.find("sign") != nullptr,
        .with_needs = section["with-needs"].flag(),
        .attests = asks_for_attestation(root),
        .uploads_to_pypi = has_key(publish, {"pypi"}),
        .logs_in = section["registry-login"].flag(
            any_node(root.find("environment"), [](const Node& node) { return node.text.starts_with("ghcr.io/"); })),
        .pushes_images = has_key(root.find("environment"), {"push"}),
        .frees_disk = section["free-disk"].flag(),
        .checks_out_submodules = section["submodules"].flag(true)};
    check_slipway_pin(section, ci);
    if (ci.nightly == "none") ci.nightly.clear();
    if (!ci.nightly.empty() && (words(ci.nightly).size() != 5 || !made_of(ci.nightly, " *,/-"))) {
        section["nightly"].fail(fmt::format("'{}' is not a schedule", ci.nightly),
                                "write a cron line such as '17 3 * * *', or 'none'");
    }
    if (ci.runner.empty()) section["runner"].fail("'runner' has no label", "name one, or remove it");
    if (!parse_size(ci.cache_size))
        section["cache-size"].fail(fmt::format("'{}' is not a size", ci.cache_size), "write it like 500M or 2G");
    if (has_key(root.find("environment"), {"registry"}))
        append(ci.build_secrets, {"SLIPWAY_REGISTRY_USER", "SLIPWAY_REGISTRY_PASSWORD"});
    if (has_key(publish, {"gitea"})) ci.publish_secrets.emplace_back("GITEA_TOKEN");
    if (ci.uploads_to_pypi) append(ci.publish_secrets, {"SLIPWAY_PYPI_TOKEN", "SLIPWAY_PYPI_USER"});
    for (Strings* list : {&ci.build_secrets, &ci.publish_secrets}) {
        if (ci.signs) list->emplace_back("SLIPWAY_SIGNING_PASSPHRASE");
    }
    return ci;
}

void add_needs(const Recipe& recipe, bool are_published, std::set<fs::path>& seen, CiSettings& ci) {
    const Node* needs = recipe.root.find("needs");
    if (needs == nullptr) return;
    for (const Node& item : needs->kind == Node::Kind::list ? needs->items : std::vector{*needs}) {
        const Node* path = item.kind == Node::Kind::map ? item.find("path") : &item;
        if (path == nullptr || path->compiled || path->text.empty()) continue;
        const Scope nothing;
        const Recipe need =
            load_recipe(View{*path, nothing}.located([&] { return recipe_file(recipe.folder / path->text); }));
        if (!seen.insert(need.file).second) continue;
        const CiSettings theirs = read_own_ci(need);
        append(ci.variables, theirs.variables);
        append(ci.secrets, theirs.secrets);
        append(ci.build_secrets, theirs.build_secrets);
        ci.logs_in = ci.logs_in || theirs.logs_in;
        ci.pushes_images = ci.pushes_images || theirs.pushes_images;
        ci.signs = ci.signs || theirs.signs;
        if (are_published) {
            append(ci.publish_secrets, theirs.publish_secrets);
            ci.publishes = ci.publishes || theirs.publishes;
            ci.writes_to_repository = ci.writes_to_repository || theirs.writes_to_repository;
            ci.has_benchmarks = ci.has_benchmarks || theirs.has_benchmarks;
            ci.attests = ci.attests || theirs.attests;
            ci.uploads_to_pypi = ci.uploads_to_pypi || theirs.uploads_to_pypi;
        }
        add_needs(need, are_published, seen, ci);
    }
}

}  // namespace

Shape ci_shape() {
    using namespace shapes;
    return record({{"install", text()},
                   {"slipway", record({{"url", text(), required}, {"sha256", text(), required}})},
                   {"base-branches", texts()},
                   {"draft-pull-requests", flag()},
                   {"registry-login", flag()},
                   {"free-disk", flag()},
                   {"submodules", flag()},
                   {"runner", texts()},
                   {"tags", texts()},
                   {"branches", texts()},
                   {"nightly", text()},
                   {"pull-requests", one_of({"build", "publish", "none"})},
                   {"paths", texts()},
                   {"timeout", duration()},
                   {"cache-size", text()},
                   {"with-needs", flag()},
                   {"secrets", texts()},
                   {"variables", texts()}});
}

CiSettings read_ci(const Recipe& recipe) {
    CiSettings ci = read_own_ci(recipe);
    std::set<fs::path> seen{recipe.file};
    add_needs(recipe, recipe.is_stack() || ci.with_needs, seen, ci);
    return ci;
}

}  // namespace slipway
