// Judges calls that change files, by the real paths that they name.
#pragma once
#include "call.h"
#include "resolve.h"
#include <fcntl.h>

enum { WRITING_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC };

struct verdict judge_open(struct call *call);
struct verdict judge_openat2(struct call *call);
struct verdict judge_create(struct call *call);
struct verdict judge_remove(struct call *call);
struct verdict judge_rename(struct call *call);
struct verdict judge_link(struct call *call);
// Modes, owners, times, sizes and attributes.
struct verdict judge_change(struct call *call);
struct verdict judge_ioctl(struct call *call);

// Makes or removes the name at `place`.
struct verdict change_name(struct call *call, const struct place *place);
