#pragma once

#include <chrono>

namespace slipway {

// SIGINT, SIGTERM and SIGHUP only set a flag. Long work polls it and unwinds by `Cancelled`, so destructors run.
void install_signal_handlers();

void request_cancel();
bool cancel_requested();
bool interrupted_by_signal();
void throw_if_cancelled();
// Sleeps, but throws as soon as the run is cancelled.
void pause_for(std::chrono::milliseconds duration);

}  // namespace slipway
