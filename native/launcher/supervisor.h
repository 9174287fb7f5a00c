// Receives the calls that the filter stops, and answers them.
#pragma once

void prepare_to_serve(int listener);
void serve_call(int listener);
