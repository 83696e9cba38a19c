#include "plan/plan.hpp"

#include "plan/images.hpp"
#include "plan/verify_steps.hpp"

namespace slipway {
namespace {

using Needs = std::vector<std::size_t>;
// By a check's place in the recipe: what tells the step that runs it.
using OnceOwners = std::map<std::pair<int, int>, std::string>;

// Adds the steps of one cell.
class CellPlanner {
public:
    CellPlanner(StepGraph& graph, const CellSettings& cell, const RecipeSettings& recipe)
        : graph_{graph}, cell_{cell}, machine_arch_{recipe.arch}, publish_{recipe.publish} {}

    void plan_build(OnceOwners& owners) {
        graph_.begin_cell(cell_);
        const PackageSettings& packages = cell_.packages;
        if (cell_.source && (cell_.build || packages.wheel || packages.source || !cell_.checks.empty())) {
            built_.push_back(graph_.add({.name = "source", .work = *cell_.source}));
        }
        if (cell_.build) built_.push_back(in_container("build", *cell_.build, build_image(cell_)));
        if (!cell_.checks.empty()) add_checks(owners);
    }

    // `tarballs` tells those that earlier cells make.
    void plan_artifacts(std::set<std::string>& tarballs) {
        graph_.begin_cell(cell_);
        const PackageSettings& packages = cell_.packages;
        add_packages();
        if (packages.wheel) {
            const std::size_t step = in_container("wheel", *packages.wheel, wheel_image(cell_));
            deliver(step, {{.format = Format::wheel, .file = file_name(packages.wheel->wheel)}});
        }
        // Only in the first cell that has it, or it would tie all cells to one shard.
        if (packages.source && tarballs.insert(fingerprint(*packages.source, built_.front())).second)
            add_tarball(*packages.source);
        if (packages.packaging.package.name.empty()) add_verify_steps(graph_, cell_, {}, machine_arch_);
    }

private:
    std::size_t in_container(const std::string& name, Work work, const ImageSpec& image) {
        Needs needs = built_;
        std::vector<NeedPtr> needed = cell_.needed.for_build;
        needs.push_back(graph_.add_image(with_needs(image, cell_), needed));
        const auto* checks = std::get_if<CheckList>(&work);
        if (std::holds_alternative<WheelBuild>(work) || (checks != nullptr && !checks->python.empty()))
            append(needed, cell_.needed.of(Format::wheel));
        ContainerSettings container = cell_.environment.container;
        if (!cell_.build_network.empty() && !std::holds_alternative<CheckList>(work))
            container.network = cell_.build_network;
        const auto& tools = cell_.environment.distro->tools;
        return graph_.add({.name = name,
                           .work = std::move(work),
                           .needs = needs,
                           .container = container,
                           .timeout = cell_.build_timeout,
                           .compiler_cache = cell_.compiler_cache,
                           .ccache_packages = tools.contains("ccache") ? tools.at("ccache") : Strings{"ccache"},
                           .needed = needed});
    }

    // A `once` check goes to the first cell that has it, and to those that share that cell's step anyway.
    void add_checks(OnceOwners& owners) {
        CheckList list{.toolchain = cell_.toolchain, .python = cell_.build ? "" : cell_.cell.python};
        const ImageSpec image = python_image(cell_, list.python);
        for (const CheckSettings& each : cell_.checks) list.checks.push_back(each.check);
        if (std::ranges::any_of(list.checks, &Check::once)) {
            const std::string step =
                fingerprint(list, built_, image, cell_.environment.container, ids_of(cell_.needed.for_build));
            list.checks.clear();
            for (const auto& [check, place] : cell_.checks) {
                if (!check.once || owners.emplace(place, step).first->second == step) list.checks.push_back(check);
            }
        }
        if (!list.checks.empty()) built_.push_back(in_container("checks", list, image));
    }

    void add_packages() {
        if (cell_.packages.packaging.outputs.empty()) return;
        Packaging native = cell_.packages.packaging;
        if (cell_.packages.cpack) {
            const CPackRun& run = *cell_.packages.cpack;
            std::erase_if(native.outputs, [&](const PackageOutput& output) { return run.makes(output); });
            if (!run.packaging.outputs.empty())
                deliver(in_container("cpack", run, build_image(cell_)), run.packaging.outputs);
        }
        if (native.outputs.empty()) return;
        Step step{.name = "package", .work = native, .needs = built_, .timeout = cell_.build_timeout};
        for (const Format format : all_formats()) {
            // The others declare no dependencies.
            const bool declares = !traits_of(format).repository.empty();
            if (declares && std::ranges::count(native.outputs, format, &PackageOutput::format) > 0)
                append(step.needed, cell_.needed.of(format));
        }
        deliver(graph_.add(std::move(step)), native.outputs);
    }

    // A source may hold anything, so it is not audited.
    void add_tarball(const SourceTarball& tarball) {
        const std::size_t step = graph_.add({.name = "tarball", .work = tarball, .needs = {built_.front()}});
        graph_.add_artifact(step, tarball.file, Format::archive);
        add_verify_steps(graph_, cell_,
                         {.format = Format::archive, .files = {tarball.file}, .step = step, .is_source = true},
                         machine_arch_);
    }

    // What changes a file comes before its install tests, so that the tested bytes are the shipped bytes.
    std::size_t last_step(std::size_t audited, Format format) {
        if (traits_of(format).holds_signature && !publish_.signing_key.empty())
            return graph_.add({.name = "sign", .work = Signing{publish_.signing_key}, .needs = {audited}});
        if (!is_installed_by(format, InstalledBy::pip) || !publish_.attest.sbom) return audited;
        Step step{.name = "sbom",
                  .work = WheelSboms{publish_.name, publish_.version, publish_.license},
                  .needs = {audited},
                  .needed = cell_.needed.for_build};
        // For its epoch and its source.
        if (cell_.source) step.needs.push_back(built_.front());
        append(step.needed, cell_.needed.of(format));
        return graph_.add(std::move(step));
    }

    void deliver(std::size_t maker, const std::vector<PackageOutput>& outputs) {
        const std::size_t audited =
            graph_.add({.name = "audit-" + graph_.name_of(maker), .work = cell_.packages.audit, .needs = {maker}});
        std::vector<Delivery> deliveries;
        for (PackageOutput output : outputs) {
            if (is_file_pattern(output.file)) output.file += " of " + graph_.first_cell_of(maker);
            const std::size_t step = last_step(audited, output.format);
            graph_.add_artifact(step, output.file, output.format);
            if (output.component == main_component) deliveries.push_back({.format = output.format, .step = step});
            deliveries.back().files.push_back(output.file);
        }
        for (const Delivery& delivery : deliveries) add_verify_steps(graph_, cell_, delivery, machine_arch_);
    }

    StepGraph& graph_;
    const CellSettings& cell_;
    const std::string& machine_arch_;
    const PublishSpec& publish_;
    // The source, the build and the checks, as far as the cell has them.
    Needs built_;
};

// A check that runs in several steps gets a folder, and a benchmark suite, for each.
void place_kept_files(Plan& plan) {
    const auto for_each_keeper = [&](const std::function<void(const Step&, Check&)>& visit) {
        for (Step& step : plan.steps) {
            auto* list = std::get_if<CheckList>(&step.work);
            if (list == nullptr) continue;
            for (Check& check : list->checks) {
                if (!check.folder.empty()) visit(step, check);
            }
        }
    };
    std::map<std::string, int> steps;
    // The checks that would share a suite, and so each other's baselines.
    std::map<Strings, std::multiset<std::string>> suites;
    const auto suite_of = [](const BenchmarkGate& gate) {
        return Strings{gate.repository, gate.branch, gate.history, gate.suite};
    };
    for_each_keeper([&](const Step& /*step*/, const Check& check) {
        ++steps[check.folder];
        if (check.benchmark) suites[suite_of(*check.benchmark)].insert(check.folder);
    });
    for_each_keeper([&](const Step& step, Check& check) {
        if (check.benchmark) {
            const std::multiset<std::string>& sharers = suites.at(suite_of(*check.benchmark));
            if (sharers.count(check.folder) < sharers.size()) check.benchmark->suite += " " + check.folder;
            if (sharers.count(check.folder) > 1) check.benchmark->suite += " " + step.cells.front();
        }
        if (steps.at(check.folder) > 1) check.folder += "/" + step.cells.front();
        plan.kept.push_back({check.folder, step.cells, step.verdict_key});
        plan.publish.kept.push_back(check.folder);
        if (check.benchmark) plan.publish.benchmarks[check.folder] = *check.benchmark;
    });
}

}  // namespace

static_assert(std::variant_size_v<Work> == static_cast<std::size_t>(StepKind::promote) + 1);

std::vector<Artifact> Step::delivered(const std::vector<Artifact>& made) const {
    std::vector<Artifact> chosen;
    for (Artifact artifact : made) {
        const std::string start = fmt::format("*{} ", traits_of(artifact.format).extension);
        const auto pattern =
            std::ranges::find_if(delivers, [&](const std::string& name) { return name.starts_with(start); });
        if (pattern != delivers.end()) artifact.group.pattern = *pattern;
        for (const Artifact& other : made) {
            if (pattern != delivers.end() && other.format == artifact.format)
                artifact.group.files.push_back(other.file);
        }
        if (has(delivers, artifact.planned_name())) chosen.push_back(artifact);
    }
    return chosen;
}

std::vector<const Plan*> Plan::projects() const {
    std::vector<const Plan*> all;
    all.reserve(needs.size() + 1);
    for (const Plan& need : needs) all.push_back(&need);
    all.push_back(this);
    return all;
}

const ImageSpec* Plan::image_of(const Step& step) const {
    if (step.kind() == StepKind::image) return nullptr;
    for (const std::size_t need : step.needs) {
        if (const auto* image = std::get_if<ImageSpec>(&steps[need].work)) return image;
    }
    return nullptr;
}

Plan make_plan(const RecipeSettings& settings) {
    Plan plan{.name = settings.name,
              .version = settings.version,
              .tag = settings.tag,
              .channel = settings.channel,
              .publish = settings.publish,
              .warnings = settings.warnings,
              .inputs = settings.inputs,
              .folder = settings.folder,
              .private_values = settings.environment_values,
              .has_fixed_source_path = settings.has_fixed_source_path};
    StepGraph graph{plan};
    // Room that is never touched costs nothing, and moving the steps does.
    plan.steps.reserve(settings.cells.size() * 8 + 64);
    plan.cells.reserve(settings.cells.size());
    Mistakes mistakes;
    // All checks come before any package, since one package may have to wait for the checks of several cells.
    std::vector<CellPlanner> planners;
    OnceOwners owners;
    planners.reserve(settings.cells.size());
    for (const CellSettings& cell : settings.cells) {
        plan.cells.push_back(cell.cell);
        planners.emplace_back(graph, cell, settings).plan_build(owners);
    }
    std::set<std::string> tarballs;
    for (CellPlanner& planner : planners) mistakes.attempt([&] { planner.plan_artifacts(tarballs); });
    graph.finish();
    place_kept_files(plan);
    for (const CellSettings& cell : settings.cells) {
        for (const VerifySettings& verify : cell.verify) {
            if (!graph.used_entries.insert(verify.line).second) continue;
            plan.warnings.push_back(
                fmt::format("the verify entry on line {} fits no artifact, so it never runs", verify.line));
        }
    }
    const PackageSettings& packages = settings.cells.front().packages;
    for (const fs::path& extra : plan.publish.extra_files) {
        if (std::ranges::count(plan.artifacts, extra.filename().string(), &Artifact::file) > 0)
            mistakes.add({packages.location,
                          fmt::format("an artifact and one of 'publish.extra-files' are both named {}",
                                      extra.filename().string()),
                          "rename one"});
    }
    if (plan.artifacts.empty() && !packages.packaging.package.name.empty()) {
        mistakes.add(
            {packages.location, "'packages' makes no file in any cell",
             "name a format; a deb or rpm needs a distro that installs it, such as debian-12 or debian-12-dnf"});
    }
    mistakes.throw_if_any();
    return plan;
}

}  // namespace slipway
