#include "cli/command.hpp"

int main(int argc, char** argv) { return slipway::run_command_line(argc, argv); }
