#include "harness/workflow_run.hpp"

#include <nlohmann/json.hpp>

#include "expression/expression.hpp"

namespace slipway::test {

WorkflowRun::WorkflowRun(const Project& project, const Variables& context, Variables env)
    : project_{project}, env_{std::move(env)} {
    for (const auto& [name, value] : context) scope_.values[name] = {value};
}

std::string WorkflowRun::run(const fs::path& file) {
    Mistakes mistakes;
    const Node workflow = load_yaml(file, mistakes);
    // A run that was started by hand gets the default of each input that it was not given.
    if (!value("${{ inputs.slipway-channel }}").empty()) {
        for (const Node& input : workflow.find("on")->find("workflow_dispatch")->find("inputs")->items) {
            if (const Node* fallback = input.find("default"))
                scope_.values.emplace("inputs." + input.key, Value{fallback->text});
        }
    }
    add_env(workflow, env_);
    for (const auto& [name, text] : env_) scope_.values["env." + name] = {text};
    for (const Node& job : workflow.find("jobs")->items) {
        const Node* strategy = job.find("strategy");
        if (strategy != nullptr)
            REQUIRE(strategy->find("matrix")->find("include")->text == "${{ fromJSON(needs.plan.outputs.shards) }}");
        for (const auto& entry :
             nlohmann::json::parse(strategy != nullptr ? value("${{ needs.plan.outputs.shards }}") : "[{}]")) {
            std::erase_if(scope_.values, [](const auto& each) { return each.first.starts_with("matrix."); });
            for (const auto& [key, part] : entry.items())
                scope_.values["matrix." + key] = {part.is_string() ? part.get<std::string>() : part.dump()};
            run_job(job);
        }
    }
    return printed_;
}

std::string WorkflowRun::value(const std::string& text) {
    const Template parsed = Template::parse(replace_all(text, "cancelled()", "false"));
    for (const std::string& name : parsed.names()) scope_.values.emplace(name, Value{});
    return parsed.render(scope_).text;
}

bool WorkflowRun::holds(const Node* condition) {
    return condition == nullptr ||
           Value{value(condition->text.starts_with("${{") ? condition->text : "${{ " + condition->text + " }}")}
               .is_true();
}

void WorkflowRun::add_env(const Node& holder, Variables& env) {
    if (holder.find("env") == nullptr) return;
    for (const Node& entry : holder.find("env")->items) env[entry.key] = value(entry.text);
}

// As upload-artifact does, it refuses some names and forgets modes.
void WorkflowRun::upload(const fs::path& path, const std::string& name) {
    fs::create_directories(artifact(name));
    copy_tree(path, fs::is_directory(path) ? artifact(name) : artifact(name) / path.filename());
    for (const fs::path& file : regular_files_in(artifact(name))) {
        if (file.string().find_first_of("\":<>|*?\r\n") != std::string::npos)
            throw Error{"The path for one of the files in artifact is not valid: " + file.string()};
        fs::permissions(artifact(name) / file, static_cast<fs::perms>(0644));
    }
}

void WorkflowRun::use_action(const Node& step, const fs::path& machine) {
    const std::string action = split(step.find("uses")->text, '@').front();
    const auto with = [&](const char* key) { return value(step.find("with")->find(key)->text); };
    const fs::path store = project_ / ".cache/actions";
    if (action == "actions/checkout") {
        output_of({.argv = {"git", "clone", "-q", "--no-hardlinks", project_.path(), machine / "work"}});
    } else if (action == "actions/upload-artifact") {
        upload(with("path"), with("name"));
    } else if (action == "actions/download-artifact") {
        REQUIRE(with("merge-multiple") == "true");
        for (const auto& each : fs::directory_iterator{artifacts_.path()}) {
            if (glob_match(with("pattern"), each.path().filename())) copy_tree(each.path(), with("path"));
        }
    } else if (action == "mamba-org/setup-micromamba") {
        fs::create_directory(machine / "micromamba-bin");
        fs::copy_file(find_program("micromamba").value(), machine / "micromamba-bin/micromamba");
        write_file(machine / "path", read_file(machine / "path") + (machine / "micromamba-bin\n").string());
    } else if (action == "actions/cache/save") {
        copy_tree(with("path"), store / with("key"));
    } else {
        REQUIRE(action == "actions/cache/restore");
        std::error_code none;
        for (const auto& saved : fs::directory_iterator{store, none}) {
            if (saved.path().filename().string().starts_with(with("restore-keys")))
                copy_tree(saved.path(), with("path"));
        }
    }
}

void WorkflowRun::run_job(const Node& job) {
    const TempDir machine;
    // One path for all jobs, since the host's PATH is part of a step's key.
    const fs::path tools = project_ / ".cache/bin";
    remove_tree(tools);
    fs::create_directories(tools);
    write_file(machine / "path", "");
    scope_.values["runner.temp"] = {machine.path()};
    const auto on_machine = start_machine ? start_machine(machine.path()) : nullptr;
    for (const Node& step : job.find("steps")->items) {
        if (!holds(step.find("if"))) continue;
        if (step.find("uses") != nullptr) {
            use_action(step, machine.path());
            continue;
        }
        Variables env = env_;
        add_env(step, env);
        Strings path = words(read_file(machine / "path"), "\n");
        append(path, on_machine ? Strings{"/usr/local/bin:/usr/bin:/usr/sbin"}
                                : Strings{tools, environment_variable("PATH")});
        env.insert({{"RUNNER_TEMP", machine.path()},
                    {"GITHUB_OUTPUT", machine / "output"},
                    {"GITHUB_PATH", machine / "path"},
                    {"TOOLS", tools},
                    {"PATH", join(path, ":")}});
        write_file(machine / "output", "");
        const Command command{
            .argv = {"bash", "-eo", "pipefail", "-c", step.find("run")->text}, .env = env, .folder = machine / "work"};
        const ProcessResult result = run_process(on_machine ? on_machine(command) : command);
        printed_ += result.out;
        if (!result.ok()) throw Error{step.find("run")->text + "\n" + result.out + result.err};
        for (const std::string& line :
             step.find("id") != nullptr ? words(read_file(machine / "output"), "\n") : Strings{}) {
            const std::size_t equals = line.find('=');
            scope_.values[fmt::format("steps.{}.outputs.{}", step.find("id")->text, line.substr(0, equals))] = {
                line.substr(equals + 1)};
        }
    }
    for (const Node& output : job.find("outputs") != nullptr ? job.find("outputs")->items : std::vector<Node>{})
        scope_.values[fmt::format("needs.{}.outputs.{}", job.key, output.key)] = {value(output.text)};
}

}  // namespace slipway::test
