// What this kernel offers for confinement.
#pragma once

void print_probe(void);
void refuse_if_kernel_cannot_confine(void);
