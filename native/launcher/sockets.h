// Judges the making of sockets, and the addresses that they are given.
#pragma once
#include "call.h"

struct verdict judge_socket(struct call *call);
struct verdict judge_bind(struct call *call);
// Also sendto. The address's length is the argument after it.
struct verdict judge_connect(struct call *call);
struct verdict judge_sendmsg(struct call *call);
struct verdict judge_sendmmsg(struct call *call);
