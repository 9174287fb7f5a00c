#pragma once
#include "command.h"

// Compiles the sources one by one, and puts their objects in their places in `command->link`. Gives the exit status.
int compile_sources(const char *compiler_name, const struct command *command);
