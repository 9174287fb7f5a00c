// Judges calls that act on processes: they may reach only those of the run.
#pragma once
#include "call.h"

struct verdict judge_process(struct call *call);
struct verdict judge_kill(struct call *call);
struct verdict judge_pidfd(struct call *call);
// Whom a descriptor will send SIGIO to.
struct verdict judge_signal_owner(struct call *call);
struct verdict judge_prlimit(struct call *call);
struct verdict keep_core_limit(struct call *call);
struct verdict restart_calls_of_shell(struct call *call);
struct verdict judge_new_task(struct call *call);
