#include "distribute/workflow.hpp"

#include <fmt/format.h>

#include "distribute/shards.hpp"
#include "plan/stack.hpp"
#include "support/embedded.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

// Of a run's 256, one plans and one publishes.
constexpr std::size_t most_build_jobs = 254;

// Slipway is on no public index, where a package of its name would be a stranger's.
constexpr std::string_view default_install =
    R"(curl -fsSL -o "$RUNNER_TEMP/slipway.deb" "${SLIPWAY_DEB:?set this repository variable, or ci.install in the recipe}")"
    R"( && sudo apt-get update && sudo apt-get install -y --no-install-recommends "$RUNNER_TEMP/slipway.deb")";

// After the gate, and for the needed recipes too. GitHub signs that this workflow had these files.
constexpr std::string_view attestation_steps = R"(      - name: List the files to attest
        if: ${{ github.event_name != 'pull_request' }}
        run: find "$RUNNER_TEMP/dist" -maxdepth 3 -name SHA256SUMS ! -path '*/kept/*' -exec cat {} + >"$RUNNER_TEMP/attested"
      - uses: actions/attest-build-provenance@v3
        if: ${{ github.event_name != 'pull_request' }}
        with:
          subject-checksums: ${{ runner.temp }}/attested
)";

constexpr std::string_view upload_client_step = R"(      - name: Install twine
        run: pipx install 'twine>=6.1'
)";

// JSON is YAML. GitHub would evaluate an expression even in quotes, and has no way to escape one everywhere.
std::string workflow_value(const Json& value) {
    std::string text = json_line(value);
    if (contains(text, "${{"))
        throw UsageError{fmt::format("GitHub would take {} for an expression", text), "leave the '${{' out"};
    return text;
}

std::string workflow_triggers(const CiSettings& ci) {
    std::string text;
    const auto filter = [&](std::string_view key, const Strings& patterns) {
        if (!patterns.empty()) text += fmt::format("    {}: {}\n", key, workflow_value(patterns));
    };
    // Only a person can give an input that has no default.
    if (std::ranges::none_of(ci.inputs, &CiInput::required)) {
        if (!ci.tags.empty() || !ci.branches.empty()) text += "  push:\n";
        filter("tags", ci.tags);
        filter("branches", ci.branches);
        if (!ci.branches.empty()) filter("paths", ci.paths);
        if (ci.pull_requests != "none") {
            text += "  pull_request:\n";
            filter("paths", ci.paths);
        }
        if (!ci.nightly.empty()) text += fmt::format("  schedule:\n    - cron: {}\n", workflow_value(ci.nightly));
    }
    text +=
        "  workflow_dispatch:\n    inputs:\n      slipway-channel:\n        description: Channel\n        type: "
        "choice\n        options: [release, nightly]\n        default: release\n";
    for (const CiInput& input : ci.inputs) {
        text += fmt::format("      {}:\n        description: {}\n        type: string\n        required: {}\n",
                            workflow_value(input.name),
                            workflow_value(input.description.empty() ? input.name : input.description), input.required);
        if (!input.fallback.empty()) text += fmt::format("        default: {}\n", workflow_value(input.fallback));
    }
    return text;
}

std::string secret_lines(Strings names, const Strings& more) {
    append(names, more);
    std::string text;
    for (const std::string& name : std::set<std::string>{names.begin(), names.end()})
        text += fmt::format("          {0}: ${{{{ secrets.{0} }}}}\n", name);
    return text;
}

std::string setup_steps(const CiSettings& ci) {
    return fmt::format(R"(      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - name: Install Slipway
{}        run: {}
)",
                       ci.install.empty() ? "        env:\n          SLIPWAY_DEB: ${{ vars.SLIPWAY_DEB }}\n" : "",
                       workflow_value(ci.install.empty() ? std::string{default_install} : ci.install));
}

std::string signing_step(const CiSettings& ci) {
    if (!ci.signs) return {};
    return R"(      - name: Import the signing key
        env:
          KEY: ${{ secrets.SLIPWAY_SIGNING_KEY }}
        run: if [ -n "$KEY" ]; then printf '%s\n' "$KEY" | gpg --batch --import; fi
)";
}

std::string publish_head(const CiSettings& ci) {
    const bool writes = ci.writes_to_repository || ci.has_benchmarks;
    // With this token an index can trust the workflow itself, and needs no stored secret.
    const bool proves_identity = ci.attests || ci.uploads_to_pypi;
    std::string text = writes || proves_identity
                           ? fmt::format("    permissions:\n      contents: {}\n", writes ? "write" : "read")
                           : "";
    if (proves_identity) text += "      id-token: write\n";
    if (ci.attests) text += "      attestations: write\n";
    if (ci.publishes) text += "    outputs:\n";
    for (const char* name : {"version", "urls", "uris", "release-url"}) {
        if (ci.publishes) text += fmt::format("      {0}: ${{{{ steps.publish.outputs.{0} }}}}\n", name);
    }
    return text;
}

std::string publish_steps(const CiSettings& ci, const std::string& arguments) {
    // The token of a fork's pull request cannot write.
    const std::string own_code =
        "(github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository)";
    const auto step = [&](std::string_view name, const std::string& condition, const Strings& secrets,
                          std::string_view flags) {
        return fmt::format(R"(      - name: {}
        id: {}
        if: ${{{{ {} }}}}
        env:
          DATE: ${{{{ needs.plan.outputs.date }}}}
          GITHUB_TOKEN: ${{{{ secrets.SLIPWAY_GITHUB_TOKEN || github.token }}}}
{}        run: slipway publish {} --date "$DATE" --out "$RUNNER_TEMP/dist"{}
)",
                           name, lower(name), condition, secret_lines(ci.secrets, secrets), arguments, flags);
    };
    std::string text;
    if (ci.has_benchmarks)
        text += step("Benchmarks", "!cancelled() && " + own_code, {},
                     ci.with_needs ? " --with-needs --benchmarks-only" : " --benchmarks-only");
    if (ci.uploads_to_pypi) text += upload_client_step;
    if (ci.publishes)
        text += signing_step(ci) +
                step("Publish", ci.pull_requests == "publish" ? own_code : "github.event_name != 'pull_request'",
                     ci.publish_secrets, ci.with_needs ? " --with-needs" : "");
    if (ci.attests) text += attestation_steps;
    return text;
}

// In one pass, so that a value is never searched for names. A name alone on its line stands for whole lines.
std::string filled(std::string_view form, const Variables& values) {
    std::string text;
    for (std::size_t at = 0; at < form.size();) {
        const std::size_t end = form[at] == '@' ? form.find('@', at + 1) : std::string_view::npos;
        const auto value =
            end == std::string_view::npos ? values.end() : values.find(std::string{form.substr(at + 1, end - at - 1)});
        if (value == values.end()) {
            text += form[at++];
            continue;
        }
        text += value->second;
        at = end + (form[at - 1] == '\n' ? 2 : 1);
    }
    return text;
}

}  // namespace

std::string github_workflow(const CiSettings& ci, const std::string& recipe) {
    // Values reach commands through variables, where a shell cannot take them for code.
    std::string arguments = R"("$RECIPE" --channel "$CHANNEL")";
    std::string env;
    for (std::size_t i = 0; i < ci.inputs.size(); ++i) {
        env += fmt::format("  INPUT_{}: ${{{{ inputs.{} }}}}\n", i + 1, ci.inputs[i].name);
        arguments += fmt::format(R"( ${{INPUT_{0}:+"--set={1}=$INPUT_{0}"}})", i + 1, ci.inputs[i].name);
    }
    for (const std::string& name : std::set<std::string>{ci.variables.begin(), ci.variables.end()})
        env += fmt::format("  {0}: ${{{{ vars.{0} }}}}\n", name);
    return filled(embedded_files().at("tool/distribute/assets/workflow.yml"),
                  {{"NAME", workflow_value(ci.name)},
                   {"TRIGGERS", workflow_triggers(ci)},
                   {"RECIPE", workflow_value(recipe.starts_with('-') ? "./" + recipe : recipe)},
                   {"ENV", env},
                   {"RUNNER", workflow_value(ci.runner)},
                   {"RUNNER_TEXT", replace_all(workflow_value(ci.runner), "'", "''")},
                   {"SETUP", setup_steps(ci)},
                   {"PLAN_ENV", ci.secrets.empty() ? "" : "        env:\n" + secret_lines(ci.secrets, {})},
                   {"ARGUMENTS", arguments},
                   {"MINUTES", std::to_string(std::chrono::ceil<std::chrono::minutes>(ci.timeout).count())},
                   {"CACHE_KEY", fmt::format("slipway-{}-${{{{ matrix.name }}}}--", sha256_of(recipe).substr(0, 8))},
                   {"CACHE_SIZE", ci.cache_size},
                   {"SIGNING", signing_step(ci)},
                   {"BUILD_SECRETS", secret_lines(ci.secrets, ci.build_secrets)},
                   {"PUBLISH_HEAD", publish_head(ci)},
                   {"PUBLISH_STEPS", publish_steps(ci, arguments)}});
}

std::string workflow_shards(const Plan& plan) {
    if (!plan.needs.empty()) return workflow_shards(flattened(plan));
    std::set<std::string> bootstrapped;
    for (const Step& step : plan.steps) {
        const auto* image = std::get_if<ImageSpec>(&step.work);
        if (image != nullptr && !image->base.bootstrap.empty())
            bootstrapped.insert(step.cells.begin(), step.cells.end());
    }
    const std::vector<CellGroup> groups = cell_groups(plan);
    const std::size_t count = std::min(groups.size(), most_build_jobs);
    Json jobs = Json::array();
    for (const CellGroup& shard : split_groups(plan, groups, count)) {
        const std::size_t index = jobs.size() + 1;
        Json& job = jobs.emplace_back(
            Json{{"index", index},
                 {"shard", fmt::format("{}/{}", index, count)},
                 {"name", contains(shard.cells.front(), "/") ? shard.cells.back() : shard.cells.front()},
                 {"bootstrap",
                  std::ranges::any_of(shard.cells, [&](const std::string& id) { return bootstrapped.contains(id); })}});
        if (!shard.runner.empty()) job["runner"] = shard.runner;
    }
    return json_line(jobs);
}

}  // namespace slipway
