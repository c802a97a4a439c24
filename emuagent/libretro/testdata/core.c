// A libretro core for tests. Its option "act" says what it does, or does wrong when TRIGGER is pressed.
// It declares what it needs of libretro.h, so that it builds with a C compiler alone.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#ifndef VERSION
#define VERSION "1"
#endif
#ifndef API
#define API 1
#endif
#ifndef TRIGGER
#define TRIGGER BUTTON_A
#endif
#ifndef NEEDS_FILE
#define NEEDS_FILE false
#endif

enum { SHUT_DOWN = 7, SET_PIXEL_FORMAT = 10, SET_HW_RENDER = 14, GET_VARIABLE = 15, SET_VARIABLES = 16, GET_RUMBLE = 23, GET_LOG = 27 };
enum { BUTTON_A = 1 << 8, BUTTON_B = 1 << 0, ERROR = 3, PITCH = 64 };
struct variable { const char *key, *value; };
struct system_info { const char *name, *version, *extensions; bool needs_file, no_unzip; };
struct av_info { unsigned sizes[4]; float aspect; double fps, sample_rate; };
struct game_info { const char *path; const void *data; size_t size; const char *meta; };

static bool (*environment)(unsigned, void *);
static void (*video)(const void *, unsigned, unsigned, size_t);
static void (*sample)(int16_t, int16_t);
static int16_t (*input)(unsigned, unsigned, unsigned, unsigned);
static void (*say)(int, const char *, ...);
static bool (*rumble)(unsigned, unsigned, uint16_t);

static const char *act;
static unsigned format;
static uint32_t frames;
// The battery RAM has the buttons of each frame at which they changed, after a count of those.
static uint16_t battery[32];
static uint8_t rtc[4];

// escape.c may replace this.
__attribute__((weak)) void on_load(void (*say)(int, const char *, ...)) { (void)say; }

static bool acts(const char *name) { return strcmp(act, name) == 0; }

static const char *option(const char *key) {
	struct variable v = {key, NULL};
	environment(GET_VARIABLE, &v);
	return v.value;
}

unsigned retro_api_version(void) { return API; }
void retro_get_system_info(struct system_info *info) { *info = (struct system_info){"Tester", VERSION, "nes", NEEDS_FILE, false}; }
void retro_get_system_av_info(struct av_info *info) { *info = (struct av_info){{4, 2, 8, 3}, 0, acts("timeless") ? 0 : 50, 8000}; }
void retro_set_video_refresh(void *f) { video = f; }
void retro_set_audio_sample(void *f) { sample = f; }
void retro_set_audio_sample_batch(void *f) { (void)f; }
void retro_set_input_poll(void *f) { (void)f; }
void retro_set_input_state(void *f) { input = f; }
void retro_set_controller_port_device(unsigned port, unsigned device) { (void)port, (void)device; }
void retro_init(void) {}

void retro_set_environment(void *f) {
	static struct variable options[] = {
		{"act", "Act; play|resize|huge|crash|abort|hang|exit|shut down|hoard|switch stacks|opengl|prefer opengl|reject|timeless|stateless"},
		{"format", "Pixel format; 0|1|2|3"},
		{NULL, NULL},
	};
	environment = f;
	environment(SET_VARIABLES, options);
	environment(GET_LOG, &say);
	environment(GET_RUMBLE, &rumble);
}

bool retro_load_game(const struct game_info *game) {
	act = option("act");
	on_load(say);
	if (NEEDS_FILE) {
		char magic[3];
		FILE *file = fopen(game->path, "rb");
		if (!file || fread(magic, 3, 1, file) != 1 || memcmp(magic, "NES", 3) != 0) return false;
	}
	if (acts("reject")) {
		say(ERROR, "%f %s %s %s %s %s", 1.0, "too", "many", "words", "to", "format");
		say(ERROR, "mapper %d is %s\n", 77, "unknown");
		return false;
	}
	unsigned opengl[32] = {1};
	if (strstr(act, "opengl") && !environment(SET_HW_RENDER, opengl) && acts("opengl")) return false;
	format = atoi(option("format"));
	return format == 0 || environment(SET_PIXEL_FORMAT, &format);
}

// draw makes columns of red, green, blue and white, with padding after each row.
static void draw(unsigned width, unsigned height) {
	static const uint32_t colours[3][4] = {
		{0x7c00, 0x03e0, 0x001f, 0xffff}, {0xff0000, 0x00ff00, 0x0000ff, 0xffffffff}, {0xf800, 0x07e0, 0x001f, 0xffff}};
	static union { uint16_t narrow[PITCH / 2]; uint32_t wide[PITCH / 4]; } rows[3];
	memset(rows, 0x55, sizeof rows);
	for (unsigned y = 0; y < height; y++)
		for (unsigned x = 0; x < width; x++)
			if (format == 1) rows[y].wide[x] = colours[1][x % 4];
			else rows[y].narrow[x] = colours[format][x % 4];
	video(rows, width, height, PITCH);
}

// switch_stacks calls the host from a stack of its own, as cores built on coroutines do.
// It calls often enough for the host to collect its garbage meanwhile.
static void call_often(void) { for (int i = 0; i < 20000; i++) input(0, 1, 0, 0); }
static void switch_stacks(void) {
	static char stack[1 << 16];
	ucontext_t here, there;
	getcontext(&there);
	there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	there.uc_link = &here;
	makecontext(&there, call_often, 0);
	swapcontext(&here, &there);
	say(ERROR, "back");
}

static void misbehave(void) {
	if (acts("crash")) *(volatile int *)8 = 0;
	if (acts("abort")) abort();
	if (acts("exit")) exit(3);
	if (acts("shut down")) environment(SHUT_DOWN, NULL);
	if (acts("huge")) video(battery, 1024, 768, 0);
	if (acts("switch stacks")) switch_stacks();
	for (volatile bool hangs = acts("hang"); hangs;) {}
	if (acts("hoard")) say(ERROR, malloc(2000u << 20) ? "hoarded" : "no memory");
}

void retro_run(void) {
	uint16_t buttons = 0;
	for (unsigned id = 0; id < 12; id++) buttons |= (input(0, 1, 0, id) != 0) << id;
	if (battery[0] < 31 && buttons != (battery[0] ? battery[battery[0]] : 0)) battery[++battery[0]] = buttons;
	if (buttons & (TRIGGER)) misbehave();
	if (buttons & BUTTON_B) rtc[0] = 1;
	rumble(0, 0, buttons & BUTTON_B ? 0xffff : 0);
	for (int i = 0; i < 160; i++) sample(i, -i);

	if (acts("resize") && buttons) draw(8, 3);
	else if (frames % 2 == 0) draw(4, 2);
	else video(NULL, 4, 2, PITCH);
	frames++;
}

size_t retro_serialize_size(void) { return acts("stateless") ? 0 : sizeof frames; }
bool retro_serialize(void *data, size_t size) { return memcpy(data, &frames, size); }
bool retro_unserialize(const void *data, size_t size) { return size == sizeof frames && memcpy(&frames, data, size); }
void *retro_get_memory_data(unsigned id) { return id == 0 ? (void *)battery : id == 1 ? rtc : NULL; }
size_t retro_get_memory_size(unsigned id) { return id == 0 ? sizeof battery : id == 1 ? sizeof rtc : 0; }
