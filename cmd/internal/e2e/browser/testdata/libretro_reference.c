// A libretro host that shares no code with tilecast. It runs a ROM with no input and with the core's
// default options, and for each frame writes the width, the height and the XRGB8888 pixels, all as uint32.
//
//	libretro_reference CORE ROM
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct variable { const char *key, *value; };
static struct variable defaults[256];
static FILE *frames;

static bool environment(unsigned request, void *data) {
	struct variable *v = data;
	switch (request) {
	case 9: // the system folder
		*(const char **)data = "/nonexistent";
		return true;
	case 10: // the pixel format
		return *(unsigned *)data == 1;
	case 15: // an option's value
		for (struct variable *d = defaults; d->key; d++)
			if (strcmp(d->key, v->key) == 0) return (v->value = d->value);
		return false;
	case 16: // the options, each as "Title; default|other"
		for (int i = 0; v[i].key && i < 255; i++)
			defaults[i] = (struct variable){strdup(v[i].key), strtok(strdup(strstr(v[i].value, "; ") + 2), "|")};
		return true;
	}
	return false;
}

static void video(const char *pixels, uint32_t width, uint32_t height, size_t pitch) {
	if (!pixels) return;
	fwrite((uint32_t[]){width, height}, 4, 2, frames);
	for (uint32_t y = 0; y < height; y++) fwrite(pixels + y * pitch, 4, width, frames);
}

static size_t nothing(void) { return 0; }

#define CALL(name, ...) ((bool (*)(void *))dlsym(core, "retro_" name))(__VA_ARGS__)

int main(int argc, char **argv) {
	static char rom[1 << 20];
	void *core = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
	FILE *file = core ? fopen(argv[2], "rb") : NULL;
	if (!file) return 1;
	// What the core prints must not mix with the frames.
	frames = fdopen(dup(STDOUT_FILENO), "wb");
	dup2(STDERR_FILENO, STDOUT_FILENO);

	struct { const char *path, *data; size_t size; const char *meta; } game = {"game.nes", rom, fread(rom, 1, sizeof rom, file), NULL};
	CALL("set_environment", environment);
	CALL("set_video_refresh", video);
	CALL("set_audio_sample", nothing);
	CALL("set_audio_sample_batch", nothing);
	CALL("set_input_poll", nothing);
	CALL("set_input_state", nothing);
	CALL("init", NULL);
	if (!CALL("load_game", &game)) return 1;
	for (int frame = 0; frame < 5 * 60 * 60 && !ferror(frames); frame++) CALL("run", NULL);
}
