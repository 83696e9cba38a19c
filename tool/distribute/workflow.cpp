#include "distribute/workflow.hpp"

#include <fmt/format.h>

#include <set>

#include "distribute/workflow_triggers.hpp"
#include "recipe/sections/sections.hpp"
#include "support/embedded.hpp"
#include "support/web/markup.hpp"

namespace slipway {
namespace {

// The token of a fork's pull request cannot write.
const std::string is_own_code =
    "(github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository)";

// By the engines' own login, which also serves a private base image.
constexpr std::string_view registry_login_step = R"(      - name: Log in to this repository's registry
        env:
          REGISTRY: ${{ vars.SLIPWAY_OWN_REGISTRY || 'ghcr.io' }}
          TOKEN: ${{ github.token }}
        run: |
          for engine in podman docker; do
            if command -v "$engine"; then "$engine" login --username "$GITHUB_ACTOR" --password-stdin "$REGISTRY" <<<"$TOKEN"; fi
          done
)";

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

// Only a run that signs gets what signing needs.
std::string secret_lines(Strings names, const Strings& more) {
    append(names, more);
    std::string text;
    for (const std::string& name : std::set<std::string>{names.begin(), names.end()}) {
        text += fmt::format(
            fmt::runtime(name.starts_with("SLIPWAY_SIGNING_")
                             ? "          {0}: ${{{{ needs.plan.outputs.signs == 'true' && secrets.{0} || '' }}}}\n"
                             : "          {0}: ${{{{ secrets.{0} }}}}\n"),
            name);
    }
    return text;
}

// As the value of `run:`.
std::string script_block(const std::string& name) {
    const Strings lines = words(embedded_files().at("tool/distribute/assets/" + name), "\n");
    std::string text = "|";
    for (std::size_t i = 1; i < lines.size(); ++i) text += "\n          " + lines[i];
    return text;
}

// Slipway is on no public index, where a package of its name would be a stranger's.
std::string install_step(const CiSettings& ci) {
    if (!ci.install.empty()) return fmt::format("        run: {}\n", workflow_value(ci.install));
    const bool is_pinned = !ci.slipway_url.empty();
    return fmt::format("        env:\n          URL: {}\n          SHA256: {}\n          DEB: {}\n        run: {}\n",
                       is_pinned ? workflow_value(ci.slipway_url) : "${{ vars.SLIPWAY_URL }}",
                       is_pinned ? workflow_value(ci.slipway_sha256) : "${{ vars.SLIPWAY_SHA256 }}",
                       is_pinned ? "''" : "${{ vars.SLIPWAY_DEB }}", script_block("install-slipway.sh"));
}

std::string setup_steps(const CiSettings& ci) {
    return fmt::format(R"(      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          submodules: {}
          persist-credentials: false
      - name: Install Slipway
{})",
                       ci.checks_out_submodules ? "recursive" : "false", install_step(ci));
}

std::string signing_step(const CiSettings& ci) {
    if (!ci.signs) return {};
    return R"(      - name: Import the signing key
        if: needs.plan.outputs.signs == 'true'
        env:
          KEY: ${{ secrets.SLIPWAY_SIGNING_KEY }}
        run: if [ -n "$KEY" ]; then printf '%s\n' "$KEY" | gpg --batch --import; fi
)";
}

std::string may_publish(const CiSettings& ci) {
    return ci.pull_requests == "publish" ? is_own_code : "github.event_name != 'pull_request'";
}

// With no `publish` section, the output folder is the release.
std::string signs_output(const CiSettings& ci) {
    if (!ci.signs) return {};
    return fmt::format("      signs: ${{{{ {}{} }}}}\n", may_publish(ci),
                       ci.publishes ? " && steps.plan.outputs.has-targets == 'true'" : "");
}

std::string unsigned_line(const CiSettings& ci, const std::string& signs) {
    return ci.signs ? fmt::format("          UNSIGNED: ${{{{ !({}) && 'yes' || '' }}}}\n", signs) : "";
}

std::string unsigned_unless_planned(const CiSettings& ci) {
    return unsigned_line(ci, "needs.plan.outputs.signs == 'true'");
}

std::string plan_variables(const CiSettings& ci) {
    const std::string lines = unsigned_line(ci, may_publish(ci)) + secret_lines(ci.secrets, {});
    return lines.empty() ? "" : "        env:\n" + lines;
}

Strings secrets_read_by(const std::string& workflow) {
    std::set<std::string> names;
    for (const std::string& name : all_between(workflow, " secrets.", " ")) {
        if (made_of(name, "_")) names.insert(name);
    }
    return {names.begin(), names.end()};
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
                           name, lower(name), condition,
                           unsigned_unless_planned(ci) + secret_lines(ci.secrets, secrets), arguments, flags);
    };
    std::string text;
    if (ci.has_benchmarks)
        text += step("Benchmarks", "!cancelled() && " + is_own_code, {},
                     ci.with_needs ? " --with-needs --benchmarks-only" : " --benchmarks-only");
    if (ci.uploads_to_pypi) text += upload_client_step;
    if (ci.publishes)
        text += signing_step(ci) +
                step("Publish", may_publish(ci), ci.publish_secrets, ci.with_needs ? " --with-needs" : "");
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
        // GitHub fills in a default that the workflow has, so there an empty value is meant.
        const std::string is_given = ci.inputs[i].fallback.empty() ? std::to_string(i + 1) : "GIVEN";
        arguments += fmt::format(R"( ${{INPUT_{}:+"--set={}=$INPUT_{}"}})", is_given, ci.inputs[i].name, i + 1);
    }
    if (contains(arguments, "INPUT_GIVEN"))
        env += "  INPUT_GIVEN: ${{ inputs.slipway-channel || inputs.slipway-artifact }}\n";
    for (const std::string& name : std::set<std::string>{ci.variables.begin(), ci.variables.end()})
        env += fmt::format("  {0}: ${{{{ vars.{0} }}}}\n", name);
    if (ci.signs) arguments += " ${UNSIGNED:+--unsigned}";
    Variables values{
        {"NAME", workflow_value(ci.name)},
        {"ID", id_part(ci.name)},
        {"RECIPE", workflow_value(recipe.starts_with('-') ? "./" + recipe : recipe)},
        {"ENV", env},
        {"RUNNER", workflow_value(ci.runner)},
        {"RUNNER_TEXT", replace_all(workflow_value(ci.runner), "'", "''")},
        {"SETUP", setup_steps(ci)},
        {"PLAN_IF", ci.builds_drafts ? "" : "    if: ${{ !github.event.pull_request.draft }}\n"},
        {"PLAN_ENV", plan_variables(ci)},
        {"SIGNS", signs_output(ci)},
        {"ARGUMENTS", arguments},
        {"MINUTES", std::to_string(std::chrono::ceil<std::chrono::minutes>(ci.timeout).count())},
        {"BUILD_PERMISSIONS", ci.logs_in ? fmt::format("    permissions:\n      contents: read\n      packages: {}\n",
                                                       ci.pushes_images ? "write" : "read")
                                         : ""},
        {"NEEDS_ROOM", ci.frees_disk ? "" : " && matrix.rocm"},
        {"INSTALL_TOOLS", script_block("install-tools.sh")},
        {"LOGIN", ci.logs_in ? std::string{registry_login_step} : ""},
        {"CACHE_KEY", fmt::format("slipway-{}-${{{{ matrix.name }}}}--", sha256_of(recipe).substr(0, 8))},
        {"CACHE_SIZE", ci.cache_size},
        {"SIGNING", signing_step(ci)},
        {"BUILD_SECRETS", unsigned_unless_planned(ci) + secret_lines(ci.secrets, ci.build_secrets)},
        {"PUBLISH_HEAD", publish_head(ci)},
        {"PUBLISH_STEPS", publish_steps(ci, arguments)}};
    const std::string_view form = embedded_files().at("tool/distribute/assets/workflow.yml");
    const std::string triggers = workflow_triggers(ci, secrets_read_by(filled(form, values)));
    values["TRIGGERS"] = triggers;
    return filled(form, values);
}

}  // namespace slipway
