#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "saxpy.h"

namespace {

std::vector<float> numbers(const std::string& text) {
    std::vector<float> values;
    std::istringstream stream{text};
    for (std::string item; std::getline(stream, item, ',');) values.push_back(std::strtof(item.c_str(), nullptr));
    return values;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc == 2 && std::string{argv[1]} == "--version") {
        std::cout << "saxpy " SAXPY_VERSION " on the " << saxpy_device() << '\n';
        return 0;
    }
    if (argc != 4) {
        std::cerr << "usage: saxpy A X1,X2,... Y1,Y2,...\n";
        return 2;
    }
    const std::vector<float> x = numbers(argv[2]);
    std::vector<float> y = numbers(argv[3]);
    y.resize(x.size());
    saxpy(x.size(), std::strtof(argv[1], nullptr), x.data(), y.data());
    for (std::size_t i = 0; i < y.size(); ++i) std::cout << (i == 0 ? "" : ",") << y[i];
    std::cout << '\n';
}
