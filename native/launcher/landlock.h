// The kernel's own check of writes by path.
#pragma once

// 0 without Landlock.
int landlock_abi(void);

// A ruleset that allows writing only to the writable paths and to harmless devices.
int make_ruleset(void);
