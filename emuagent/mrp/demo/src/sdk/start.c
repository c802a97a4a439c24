// The image's entry point, and the one function through which the host calls a game.
#include "mrp.h"

// The host overwrites the signature with the address of its table, and enters after it in ARM state.
__asm__(".pushsection .head, \"ax\"\n"
        ".global host_table, _start\n"
        ".hidden host_table\n"
        "host_table: .ascii \"MRPGCMAP\"\n"
        ".arm\n"
        ".type _start, %function\n"
        "_start: push {r4, lr}\n"
        "        blx load\n"
        "        pop {r4, pc}\n"
        ".thumb\n"
        ".popsection");

enum { CALL_START = 0, CALL_EVENT = 1, CALL_TIMER = 2, CALL_PAUSE = 4, CALL_RESUME = 5 };
enum { CONTEXT_SIZE = 20 };

uint32_t keys_held;
Bitmap screen;

__attribute__((weak)) void game_event(Event event, int a, int b) { (void)event, (void)a, (void)b; }
__attribute__((weak)) void game_timer(void) {}
__attribute__((weak)) void game_pause(bool paused) { (void)paused; }

static void find_screen(void) {
    struct { int width, height, depth; } info;
    HOST(80, int, void *)(&info);
    screen = (Bitmap){*(Colour **)host_table[91], info.width, info.height};
}

static int dispatch(void *context, int call, const int *input) {
    (void)context;
    switch (call) {
    case CALL_START:
        find_screen();
        game_start();
        break;
    case CALL_EVENT:
        if (input[0] == EVENT_KEY_DOWN) keys_held |= 1u << input[1];
        if (input[0] == EVENT_KEY_UP) keys_held &= ~(1u << input[1]);
        game_event(input[0], input[1], input[2]);
        break;
    case CALL_TIMER:
        game_timer();
        break;
    case CALL_PAUSE:
    case CALL_RESUME:
        game_pause(call == CALL_PAUSE);
        break;
    }
    return 0;
}

typedef struct {
    uint32_t offset, kind;
} Relocation;

extern const Relocation relocations[], relocations_end[];

int load(void) {
    // The host relocates nothing, so pointers in initialised data still count from 0.
    uintptr_t base = (uintptr_t)&host_table;
    for (const Relocation *r = relocations; r < relocations_end; r++) {
        *(uintptr_t *)(base + r->offset) += base;
    }
    HOST(25, int, void *, int)(dispatch, CONTEXT_SIZE);
    return 0;
}
