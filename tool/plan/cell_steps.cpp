#include "plan/cell_steps.hpp"

#include "plan/images.hpp"
#include "plan/verify_steps.hpp"

namespace slipway {
namespace {

using Needs = std::vector<std::size_t>;
// By a check's place in the recipe: what tells the step that runs it.
using OnceOwners = std::map<std::pair<int, int>, std::string>;

// What the cells have planned so far, as far as later ones care.
struct SharedSteps {
    // The tarballs and sdists, by their file and their source's step.
    std::map<std::pair<std::string, std::size_t>, std::size_t> source_files;
    Siblings wheels;
    // Whether the recipe has wheels of several names. Their tests are then planned last, since they take each other's.
    bool has_siblings = false;
};

// Adds the steps of one cell.
class CellPlanner {
public:
    CellPlanner(StepGraph& graph, const CellSettings& cell, const RecipeSettings& recipe, SharedSteps& shared)
        : graph_{graph},
          cell_{cell},
          shared_{shared},
          tests_{cell, cell.environment.runs_on(recipe.arch), shared.wheels},
          publish_{recipe.publish} {}

    void plan_build(OnceOwners& owners) {
        graph_.begin_cell(cell_);
        const PackageSettings& packages = cell_.packages;
        if (cell_.source && (cell_.build || !packages.wheels.empty() || !packages.sdists.empty() || packages.source ||
                             !cell_.checks.empty())) {
            built_.push_back(graph_.add({.name = "source", .work = *cell_.source}));
        }
        if (cell_.build) built_.push_back(in_container("build", *cell_.build, build_image(cell_)));
        if (!cell_.checks.empty()) add_checks(owners);
    }

    void plan_artifacts() {
        graph_.begin_cell(cell_);
        const PackageSettings& packages = cell_.packages;
        add_packages();
        for (const WheelBuild& wheel : packages.wheels) add_wheel(wheel);
        for (const SdistBuild& sdist : packages.sdists) {
            if (!shared_.source_files.contains({sdist.file(), built_.front()})) add_sdist(sdist);
        }
        // Only in the first cell that has it, or it would tie all cells to one shard.
        if (packages.source &&
            shared_.source_files.emplace(std::pair{fingerprint(*packages.source), built_.front()}, 0).second)
            add_tarball(*packages.source);
        if (packages.packaging.package.name.empty()) add_verify_steps(graph_, tests_, {});
    }

    void plan_waiting_tests() {
        graph_.begin_cell(cell_);
        for (const Delivery& delivery : waiting_) add_verify_steps(graph_, tests_, delivery);
    }

private:
    std::size_t in_container(const std::string& name, Work work, const ImageSpec& image) {
        return in_container(name, std::move(work), image, built_);
    }

    std::size_t in_container(const std::string& name, Work work, const ImageSpec& image, Needs needs) {
        std::vector<NeedPtr> needed = cell_.needed.for_build;
        needs.push_back(graph_.add_image(with_needs(image, cell_), needed));
        const auto* checks = std::get_if<CheckList>(&work);
        if (std::holds_alternative<WheelBuild>(work) || std::holds_alternative<SdistBuild>(work) ||
            (checks != nullptr && !checks->python.empty()))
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
                deliver(in_container(run.from.empty() ? "cpack" : "collect", run, build_image(cell_)),
                        run.packaging.outputs);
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

    void add_wheel(const WheelBuild& wheel) {
        Needs needs = built_;
        if (wheel.from_sdist)
            needs.push_back(add_sdist(*std::ranges::find(cell_.packages.sdists, wheel.project, &SdistBuild::project)));
        const std::string name =
            cell_.packages.wheel_places.size() > 1 ? "wheel-" + wheel_name(wheel.wheel.name) : "wheel";
        std::vector<PackageOutput> outputs{{.format = Format::wheel, .file = wheel.planned_name()}};
        if (wheel.debug_symbols)
            outputs.push_back({.format = Format::archive, .file = wheel_symbols_name(wheel.planned_name())});
        deliver(in_container(name, wheel, wheel_image(cell_, wheel), needs), outputs, &wheel);
    }

    // The first cell that has it makes and tests it. Another takes part only if its wheel is built from it.
    std::size_t add_sdist(const SdistBuild& sdist) {
        const auto [known, is_new] = shared_.source_files.try_emplace({sdist.file(), built_.front()});
        if (is_new) {
            known->second = in_container(cell_.packages.sdists.size() > 1 ? "sdist-" + wheel_name(sdist.name) : "sdist",
                                         sdist, python_image(cell_, sdist.python), {built_.front()});
        }
        graph_.share(known->second);
        graph_.add_artifact(known->second, sdist.file(), Format::sdist);
        if (is_new) {
            test({.format = Format::sdist,
                  .files = {sdist.file()},
                  .step = known->second,
                  .name = wheel_name(sdist.name),
                  .project = sdist.project,
                  .isolation = sdist.isolation});
        }
        return known->second;
    }

    void test(const Delivery& delivery) {
        if (shared_.has_siblings && is_installed_by(delivery.format, InstalledBy::pip)) {
            waiting_.push_back(delivery);
        } else {
            add_verify_steps(graph_, tests_, delivery);
        }
    }

    // A source may hold anything, so it is not audited.
    void add_tarball(const SourceTarball& tarball) {
        const std::size_t step = graph_.add({.name = "tarball", .work = tarball, .needs = {built_.front()}});
        graph_.add_artifact(step, tarball.file, Format::archive);
        test({.format = Format::archive, .files = {tarball.file}, .step = step, .takes_entries = false});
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

    // `build` is set if the outputs are the wheel of a project, and its symbols.
    void deliver(std::size_t maker, const std::vector<PackageOutput>& outputs, const WheelBuild* build = nullptr) {
        const std::size_t audited =
            graph_.add({.name = "audit-" + graph_.name_of(maker), .work = cell_.packages.audit, .needs = {maker}});
        std::vector<Delivery> deliveries;
        for (PackageOutput output : outputs) {
            if (is_file_pattern(output.file)) output.file += " of " + graph_.first_cell_of(maker);
            const std::size_t step = last_step(audited, output.format);
            graph_.add_artifact(step, output.file, output.format);
            if (output.component == main_component) deliveries.push_back({.format = output.format, .step = step});
            Delivery& delivery = deliveries.back();
            delivery.files.push_back(output.file);
            delivery.takes_entries = build == nullptr || output.format == Format::wheel;
            if (build != nullptr) delivery.project = build->project;
            if (build == nullptr && output.format != Format::wheel) continue;
            const WheelSpec& wheel = build != nullptr ? build->wheel : output.wheel;
            delivery.name = wheel_name(wheel.name);
            if (output.format == Format::wheel && shared_.has_siblings)
                shared_.wheels.add({delivery.name, output.file, step, &cell_, build, wheel});
        }
        for (const Delivery& delivery : deliveries) test(delivery);
    }

    StepGraph& graph_;
    const CellSettings& cell_;
    SharedSteps& shared_;
    TestSetting tests_;
    const PublishSpec& publish_;
    // The source, the build and the checks, as far as the cell has them.
    Needs built_;
    std::vector<Delivery> waiting_;
};

bool has_several_python_projects(const RecipeSettings& settings) {
    std::set<std::string> names;
    for (const CellSettings& cell : settings.cells) {
        for (const auto& [name, place] : cell.packages.wheel_places) names.insert(name);
        for (const SdistBuild& sdist : cell.packages.sdists) names.insert(wheel_name(sdist.name));
    }
    return names.size() > 1;
}

}  // namespace

void add_cell_steps(StepGraph& graph, const RecipeSettings& settings, Mistakes& mistakes) {
    // All checks come before any package, since one package may have to wait for the checks of several cells.
    std::vector<CellPlanner> planners;
    OnceOwners owners;
    SharedSteps shared{.has_siblings = has_several_python_projects(settings)};
    planners.reserve(settings.cells.size());
    for (const CellSettings& cell : settings.cells) {
        planners.emplace_back(graph, cell, settings, shared).plan_build(owners);
    }
    for (CellPlanner& planner : planners) mistakes.attempt([&] { planner.plan_artifacts(); });
    for (CellPlanner& planner : planners) planner.plan_waiting_tests();
}

}  // namespace slipway
