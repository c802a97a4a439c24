// netpay is the runtime's billing plugin. A game's wrapper loads it as a module, and it passes every request to
// the host. It keeps no data, so a game may unload it at any time. The host's side is emuagent/mrp/plugin.go.
#include "mrp.h"

// The wrapper writes the addresses of a function table and of the context over the signature.
// The two offsets after the entry point are for emuagent/mrp/foreign.go.
__asm__(".pushsection .head, \"ax\"\n"
        ".global host_table, context, _start\n"
        ".hidden host_table, context\n"
        "host_table: .ascii \"MRPG\"\n"
        "context: .ascii \"CMAP\"\n"
        ".arm\n"
        ".type _start, %function\n"
        "_start: push {r4, lr}\n"
        "        blx load\n"
        "        pop {r4, pc}\n"
        ".word dispatch - host_table, serve - host_table\n"
        ".thumb\n"
        ".popsection");

typedef struct {
    int unused[10];
    int (*service)(int, int, int, void *, int, int, int, int);
} Descriptor;

extern struct {
    int *data, data_size, unused;
    Descriptor *descriptor;
} *context;

enum { CALL_START = 0, CALL_EVENT = 1, CALL_TRAMPOLINE = 10, CONTEXT_SIZE = 20, DATA_SIZE = 4, NOT_OURS = 1 };
enum { BILLING_MODULE = 10 };
// TILECAST_BILLING is both the host's extension code and the type of the event that brings its answer.
enum { TILECAST_BILLING = 0x5443 };

// The wrapper calls a module's functions through this one.
static int trampoline(int a, int b, int c, int d, int e, int f, void *unused, int (*function)(int, int, int, int, int, int)) {
    (void)unused;
    return function(a, b, c, d, e, f);
}

__attribute__((used)) static int serve(int operation, int request, int callback) {
    int input[] = {operation, request, callback};
    return HOST(38, int, int, void *, int, void *, void *, void *)(TILECAST_BILLING, input, sizeof input, 0, 0, 0);
}

static int dispatch(void *unused, int call, const int *event) {
    (void)unused;
    switch (call) {
    case CALL_TRAMPOLINE:
        return (int)trampoline;
    case CALL_START:
        // Without the final 2 the wrapper drops the function, and games then play on as if they were registered.
        context->descriptor->service(1, 0x24, BILLING_MODULE, serve, 0, 0, 0, 2);
        return 0;
    case CALL_EVENT:
        if (event[0] != TILECAST_BILLING) return NOT_OURS;
        ((void (*)(int, int, int, int))event[2])(event[1], 0, 0, 0);
        return 0;
    }
    return 0;
}

int load(void) {
    HOST(25, int, void *, int)(dispatch, CONTEXT_SIZE);
    // To unload a module, the wrapper frees its data area, and crashes if there is none. The word before it is its size.
    int *block = allocate(sizeof(int) + DATA_SIZE);
    if (!block) return -1;
    block[0] = context->data_size = DATA_SIZE;
    context->data = block + 1;
    return 0;
}
