#pragma once

#include "recipe/settings.hpp"

// Which layers each kind of step gets. Layers go from the most widely shared to the least.
namespace slipway {

// Base, ROCm, build packages, and Python only if `build.python` asks.
ImageSpec build_image(const CellSettings& cell);
// The build image, the repair tools if they are needed, and the wheel's Python.
ImageSpec wheel_image(const CellSettings& cell, const WheelBuild& wheel);
// The build image and `python`, if that is not empty.
ImageSpec python_image(const CellSettings& cell, const std::string& python);

// One of those, and the packages of the needed recipes. Last, since they change the most often.
ImageSpec with_needs(ImageSpec image, const CellSettings& cell);

// For an install test that has requirements of its own: uv, which is kept off PATH, and a new venv to copy.
ImageSpec with_test_tools(ImageSpec image, const std::string& python);

struct CleanImage {
    ImageSpec image;
    // The packages that it has because the artifact cannot ask for them.
    Strings system_requires;
};
// For installing an artifact: no compiler, and nothing that the artifact could have declared.
CleanImage clean_image(const Environment& environment, bool uses_installer, const std::string& python);

}  // namespace slipway
