// Comes before every file. Hidden symbols are reached relative to the PC, so code runs at any address.
#pragma GCC visibility push(hidden)
