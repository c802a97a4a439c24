// The MRP platform, as a game sees it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }
static inline int abs(int a) { return a < 0 ? -a : a; }
static inline int clamp(int a, int low, int high) { return min(max(a, low), high); }

// HOST(slot, result, parameters...) is one function of the host's table.
extern void **host_table;
#define HOST(slot, result, ...) ((result(*)(__VA_ARGS__))host_table[slot])

// ---- What a game defines. Each call runs to its end; only game_start is required.

typedef enum {
    EVENT_KEY_DOWN = 0, // a is a Key
    EVENT_KEY_UP = 1,
    EVENT_TOUCH_DOWN = 2, // a and b are x and y
    EVENT_TOUCH_UP = 3,
    EVENT_TOUCH_MOVE = 12,
    EVENT_MENU_CHOICE = 4, // a is the item
    EVENT_MENU_BACK = 5,
    EVENT_ANSWER = 6, // to a dialog or an edit box; a is ANSWER_OK or not
} Event;

enum { ANSWER_OK = 0 };

typedef enum {
    KEY_0, KEY_1, KEY_2, KEY_3, KEY_4, KEY_5, KEY_6, KEY_7, KEY_8, KEY_9, KEY_STAR, KEY_POUND,
    KEY_UP, KEY_DOWN, KEY_LEFT, KEY_RIGHT, KEY_HANG_UP, KEY_SOFT_LEFT, KEY_SOFT_RIGHT, KEY_CALL,
    KEY_SELECT,
} Key;

void game_start(void);
void game_event(Event event, int a, int b);
void game_timer(void);
void game_pause(bool paused);

// keys_held has a bit for each Key. It is up to date when game_event is called.
extern uint32_t keys_held;
static inline bool key_held(Key key) { return keys_held >> key & 1; }

// ---- System

static inline void *allocate(size_t size) { return HOST(0, void *, size_t)(size); }
static inline void *memcpy(void *to, const void *from, size_t size) {
    return HOST(3, void *, void *, const void *, size_t)(to, from, size);
}
static inline int strlen(const char *text) { return HOST(15, int, const char *)(text); }
#define sprintf HOST(17, int, char *, const char *, ...)

// There is one timer, and it fires once.
static inline void timer_start(int ms) { HOST(31, int, int)(ms); }
static inline uint32_t uptime_ms(void) { return HOST(33, uint32_t, void)(); }
static inline void quit(void) { HOST(54, int, void)(); }
static inline void vibrate(int ms) { HOST(55, int, int)(ms); }
static inline int sms_send(const char *number, const char *text) {
    return HOST(59, int, const char *, const char *, int)(number, text, 0);
}
static inline int network_open(void (*done)(int)) {
    return HOST(81, int, void (*)(int), const char *)(done, "cmnet");
}

// ---- Files

typedef struct {
    void *data; // NULL if the package has no such member
    int size;
} Asset;

Asset asset_load(const char *name);

// save_read reports whether the file exists and has exactly this size. If not, data is untouched.
bool save_read(const char *name, void *data, int size);
bool save_write(const char *name, const void *data, int size);

// ---- Drawing. Everything clips, and nothing shows until screen_flush.

typedef uint16_t Colour;
#define RGB(hex) ((Colour)(((hex) >> 8 & 0xf800) | ((hex) >> 5 & 0x07e0) | ((hex) >> 3 & 0x001f)))
#define TRANSPARENT RGB(0xff00ff)

typedef struct {
    Colour *pixels;
    int width, height;
} Bitmap;

extern Bitmap screen;

void draw_into(Bitmap target);
void screen_flush(void);
void fill(int x, int y, int width, int height, Colour colour);
// blit leaves out TRANSPARENT pixels; blit_opaque is faster.
void blit(Bitmap source, int x, int y);
void blit_opaque(Bitmap source, int x, int y);

// Text is written u"像这样". Only its first TEXT_MAX characters count.
typedef uint16_t Char;
enum { TEXT_MAX = 63, TEXT_HEIGHT = 16 };
void text_draw(const Char *text, int x, int y, Colour colour);
int text_width(const Char *text);

// ---- Sound. One sound of each type plays at a time.

typedef enum { SOUND_MIDI, SOUND_WAV } SoundType;

static inline void sound_play(SoundType type, Asset file, bool loop) {
    HOST(57, int, int, void *, int, int)(type, file.data, file.size, loop);
}
static inline void sound_stop(SoundType type) { HOST(58, int, int)(type); }

// ---- Native controls. Each opener returns a handle at once, and the answer comes as an event.

int menu_open(const Char *title, const Char *const *items, int count);
int dialog_open(const Char *title, const Char *text);
int edit_open(const Char *title, const Char *text, int max_length);
// edit_read copies at most max_length characters, adds a zero, and returns the length.
int edit_read(int edit, Char *text, int max_length);
static inline void menu_close(int menu) { HOST(67, int, int)(menu); }
static inline void dialog_close(int dialog) { HOST(70, int, int)(dialog); }
static inline void edit_close(int edit) { HOST(76, int, int)(edit); }
