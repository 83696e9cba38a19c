#pragma once

#include <nlohmann/json.hpp>

#include "harness/project.hpp"

namespace slipway::test {

// Four small C projects: top needs left and right, which both need base. `top` prints what the three libraries
// add up to. The recipe at the root is a stack of them; by default they are built on the host.
struct Diamond : Project {
    explicit Diamond(const std::string& common = {}, const std::string& of_stack = {})
        : Project{"name: all\nneeds: [top]\n" + of_stack} {
        write("usual.yaml", R"yaml(
version: ${{ tag || '1.0.0' }}
license: MIT
source: {path: ., epoch: 1700000000}
build:
  run: |
    if [[ ${{ name }} == top ]]; then
        gcc top.c -o top $LIBS && install -D top "$DESTDIR$PREFIX/bin/top"
    else
        gcc -shared -fPIC -Wl,-soname,lib${{ name }}.so ${{ name }}.c -o lib${{ name }}.so ${LIBS-}
        install -D lib${{ name }}.so "$DESTDIR$PREFIX/lib/lib${{ name }}.so"
    fi
    install -D -m 644 api.h "$DESTDIR$PREFIX/include/${{ name }}.h"
packages: {stgz: {}}
)yaml");
        write("common.yaml", "extends: usual.yaml\n" + common);
        add("base", "", "int base(void) { return 20; }\n");
        const std::string over_base = "needs: [../base]\nbuild: {env: {LIBS: -lbase}}\n";
        add("left", over_base, "#include <base.h>\nint left(void) { return base(); }\n");
        add("right", over_base, "#include <base.h>\nint right(void) { return base() + 2; }\n");
        add("top",
            "needs: [../left, ../right]\nbuild: {env: {LIBS: -lleft -lright}}\nverify: [{name: adds up, run: 'test "
            "$(top) = 42'}]\n",
            "#include <left.h>\n#include <right.h>\n#include <stdio.h>\nint main(void) { printf(\"%d\\n\", left() + "
            "right()); }\n");
    }

    // The recipes that ran a step of that kind, in the order of the stack. The command must succeed.
    [[nodiscard]] Strings which_ran(const std::string& kind, const std::string& arguments) const {
        const ProcessResult result = run(arguments + " --json");
        REQUIRE_THAT(result, ExitedWithZero{});
        nlohmann::json top = nlohmann::json::parse(result.out);
        nlohmann::json recipes = top.value("needs", nlohmann::json::array());
        recipes.push_back(top);
        Strings names;
        for (const auto& recipe : recipes) {
            const auto did_it = [&](const auto& step) { return step.at("kind") == kind && step.at("state") == "done"; };
            if (std::any_of(recipe.at("steps").begin(), recipe.at("steps").end(), did_it))
                names.push_back(recipe.at("name"));
        }
        return names;
    }

private:
    void add(const std::string& name, const std::string& settings, const std::string& code) const {
        write(name + "/slipway.yaml", "extends: ../common.yaml\nname: " + name + "\n" + settings);
        write(name + "/" + name + ".c", code);
        write(name + "/api.h", "int " + name + "(void);\n");
    }
};

}  // namespace slipway::test
