// System V IPC and POSIX message queues. The supervisor makes each object itself, without a key or a name that
// anyone else could find, and removes it when its run is over.
#pragma once
#include "call.h"

struct verdict get_shared_memory(struct call *call);
struct verdict get_semaphores(struct call *call);
struct verdict get_messages(struct call *call);

// Calls that take an object's id.
struct verdict judge_shared_memory(struct call *call);
struct verdict judge_semaphores(struct call *call);
struct verdict judge_messages(struct call *call);

struct verdict open_queue(struct call *call);
struct verdict unlink_queue(struct call *call);

void remove_ipc_objects(void);
