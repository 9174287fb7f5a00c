// What this kernel offers for confinement.
#pragma once

void print_probe(void);

// `notification_error` is the errno from installing the filter; 0 if that worked or is yet to be tried.
void refuse_if_kernel_cannot_confine(int notification_error);
