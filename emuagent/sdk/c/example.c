/* A small outside emulator: a pen that draws, exactly as ../example does in Go.
 *
 *     cc -O2 -pthread -o pen example.c
 *     pen [-free] [-connect HOST:PORT -token TOKEN]
 */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <time.h>

#include "tilecast.h"

enum { WIDTH = 128, HEIGHT = 96, FRAME_MS = 20, RATE = 8000, TONE_PERIOD = 20, FRAME_SAMPLES = RATE * FRAME_MS / 1000 };

static const uint32_t inks[] = {0xffffff, 0xff4040, 0x40ff40, 0x4080ff};

/* All that a snapshot needs. The agent keeps the saves, and the keys that are down. */
static struct {
    int32_t x, y;
    uint8_t ink, exiting;
    uint32_t pixels[WIDTH * HEIGHT];
} pen = {.x = WIDTH / 2, .y = HEIGHT / 2};

static tc_agent agent;

static void take_file(const tc_event *file) {
    if (file->file == TC_FILE_KIND_SAVE && strcmp(file->name, "ink") == 0 && file->size == 1) pen.ink = file->data[0];
    if (file->file == TC_FILE_KIND_STATE && file->size == sizeof pen) memcpy(&pen, file->data, sizeof pen);
}

/* Returns why the game is refused, or NULL. */
static const char *start(void) {
    const char *pad = tc_option(&agent, "pad");
    if (pad && strcmp(pad, "nes") == 0) tc_pad(&agent, TC_PAD_LAYOUT_NES);
    else if (pad && strcmp(pad, "phone") != 0) return "the option pad is phone or nes";
    return NULL;
}

static void take_input(const tc_event *input) {
    if (input->act == TC_ACT_TOUCH_DOWN || input->act == TC_ACT_TOUCH_MOVE) pen.x = (int32_t)input->x, pen.y = (int32_t)input->y;
    if (input->act != TC_ACT_KEY_DOWN) return;
    if (input->key == TC_KEY_SELECT || input->key == TC_KEY_PAD_A) {
        pen.ink++;
        tc_save(&agent, "ink", &pen.ink, 1);
    }
    if (input->key == TC_KEY_SOFT_RIGHT) pen.exiting = 1;
}

static void run_frame(void) {
    pen.x = (pen.x + tc_down(&agent, TC_KEY_RIGHT) - tc_down(&agent, TC_KEY_LEFT) + WIDTH) % WIDTH;
    pen.y = (pen.y + tc_down(&agent, TC_KEY_DOWN) - tc_down(&agent, TC_KEY_UP) + HEIGHT) % HEIGHT;
    pen.pixels[pen.y * WIDTH + pen.x] = inks[pen.ink % 4];
    tc_frame(&agent, WIDTH, HEIGHT, TC_PIXEL_FORMAT_XRGB8888, pen.pixels, 0);

    int16_t pcm[FRAME_SAMPLES] = {0};
    if (tc_down(&agent, TC_KEY_5) || tc_down(&agent, TC_KEY_PAD_B))
        for (int i = 0; i < FRAME_SAMPLES; i++) pcm[i] = i % TONE_PERIOD < TONE_PERIOD / 2 ? -4000 : 4000;
    tc_samples(&agent, pcm, FRAME_SAMPLES, RATE, 1);
}

static int64_t clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Runs a frame if this program's own clock says so, and returns how long to wait for the next. */
static int run_freely(void) {
    static int64_t due;
    if (agent.paused) return -1;
    int64_t now = clock_ms();
    if (now >= due) {
        run_frame();
        due = (now - due < FRAME_MS ? due : now) + FRAME_MS;
    }
    return (int)(due - now);
}

/* Returns the reason for an end that was not peaceful, or NULL. */
static const char *play(int runs_freely) {
    const char *refusal;
    for (tc_event event; !(runs_freely && pen.exiting);) {
        switch (tc_next(&agent, &event, runs_freely ? run_freely() : -1)) {
        case TC_NOTHING: break;
        case TC_FILE: take_file(&event); break;
        case TC_START:
            if ((refusal = start())) return refusal;
            tc_started(&agent);
            break;
        case TC_INPUT: take_input(&event); break;
        case TC_STEP:
            if (pen.exiting) return NULL;
            run_frame();
            tc_stepped(&agent, FRAME_MS * 1000000);
            break;
        case TC_SNAPSHOT: tc_state(&agent, &pen, sizeof pen); break;
        case TC_STOP: return event.error;
        }
    }
    return NULL;
}

int main(int count, char **arguments) {
    tc_identity identity = {.name = "pen", .snapshots = 1, .state_version = "c1"};
    int fd = TC_INHERITED;
    for (int i = 1; i < count; i++) {
        char host[64];
        unsigned short port;
        if (strcmp(arguments[i], "-free") == 0) identity.runs_freely = 1;
        else if (strcmp(arguments[i], "-token") == 0 && i + 1 < count) identity.token = arguments[++i];
        else if (strcmp(arguments[i], "-connect") == 0 && i + 1 < count && sscanf(arguments[++i], "%63[^:]:%hu", host, &port) == 2) fd = tc_dial(host, port);
        else return fputs("usage: pen [-free] [-connect HOST:PORT -token TOKEN]\n", stderr), 2;
    }
    if (fd < 0) return perror("pen: connecting"), 1;
    identity.deterministic = !identity.runs_freely;

    tc_open(&agent, fd, &identity);
    const char *error = play(identity.runs_freely);
    if (error) fprintf(stderr, "pen: %s\n", error);
    int failed = error != NULL;
    tc_end(&agent, error);
    return failed;
}
