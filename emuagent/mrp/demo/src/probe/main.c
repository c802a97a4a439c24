// probe is for tests. It has no timer, and redraws after boot, each input, each answer, a pause
// and a resume.
//
// The picture is the struct `state`, one 32-bit word a row from the top left. A bit is a cell 5
// wide and 8 high, white for 1 and black for 0, with the least significant on the left. The Go
// package probe reads it.
//
// Pressing a key also does this:
//   1 loop a MIDI file    2 play a WAV file    3 stop both
//   4 open a text entry   5 open a menu        6 open a dialog
//   7 vibrate for 200 ms  8 try to send an SMS 9 try the network
//   0 count a save        * exit               # crash
// The other keys do nothing more. probe.sav holds the counts of boots and saves, as two
// little-endian words, and is written at boot and by key 0.
#include "mrp.h"

enum { SIGNATURE = 0x50524f42, CELL_WIDTH = 5, CELL_HEIGHT = 8, ENTRY_MAX = 16 };
enum { TOUCH_NONE, TOUCH_DOWN, TOUCH_MOVE, TOUCH_UP };

#define SAVE_FILE "probe.sav"

static struct {
    uint32_t signature;
    uint32_t keys; // a bit for each Key held
    uint32_t touch, x, y;
    uint32_t events; // keys, touches and answers
    uint32_t paused, pauses;
    struct {
        uint32_t boots, saves;
    } saved;
    int32_t result; // of the last SMS or network call
    uint32_t answers;
    struct {
        uint32_t accepted, item;
        Char text[ENTRY_MAX + 2]; // ends with a zero, and fills whole words
    } answer;
} state = {.signature = SIGNATURE};

static Asset music, beep;
static int menu, dialog, edit;

static void draw(void) {
    uint32_t words[sizeof state / 4];
    memcpy(words, &state, sizeof state);
    fill(0, 0, screen.width, screen.height, RGB(0x000000));
    for (int row = 0; row < COUNT(words); row++) {
        for (int bit = 0; bit < 32; bit++) {
            if (words[row] >> bit & 1) {
                fill(bit * CELL_WIDTH, row * CELL_HEIGHT, CELL_WIDTH, CELL_HEIGHT, RGB(0xffffff));
            }
        }
    }
    screen_flush();
}

static void save(void) { save_write(SAVE_FILE, &state.saved, sizeof state.saved); }

static void close_prompt(void) {
    if (menu) menu_close(menu);
    if (dialog) dialog_close(dialog);
    if (edit) edit_close(edit);
    menu = dialog = edit = 0;
}

static void network_done(int result) { state.result = result; }

static void trigger(Key key) {
    static const Char *const items[] = {u"One", u"二", u"Three"};
    if (key >= KEY_4 && key <= KEY_6) close_prompt();
    switch (key) {
    case KEY_1: sound_play(SOUND_MIDI, music, true); break;
    case KEY_2: sound_play(SOUND_WAV, beep, false); break;
    case KEY_3: sound_stop(SOUND_MIDI), sound_stop(SOUND_WAV); break;
    case KEY_4: edit = edit_open(u"Name 名字", u"abc", ENTRY_MAX); break;
    case KEY_5: menu = menu_open(u"Menu 菜单", items, COUNT(items)); break;
    case KEY_6: dialog = dialog_open(u"Dialog 提示", u"Go on? 继续吗？"); break;
    case KEY_7: vibrate(200); break;
    case KEY_8: state.result = sms_send("0", "probe"); break;
    case KEY_9: state.result = network_open(network_done); break;
    case KEY_0: state.saved.saves++, save(); break;
    case KEY_STAR: quit(); break;
    case KEY_POUND: __builtin_trap();
    default: break;
    }
}

static void touch(int phase, int x, int y) {
    state.touch = phase;
    state.x = x;
    state.y = y;
}

static void answer(bool accepted, int item) {
    state.answers++;
    state.answer = (__typeof__(state.answer)){.accepted = accepted, .item = item};
    if (edit && accepted) edit_read(edit, state.answer.text, ENTRY_MAX);
    close_prompt();
}

void game_start(void) {
    music = asset_load("music.mid");
    beep = asset_load("beep.wav");
    save_read(SAVE_FILE, &state.saved, sizeof state.saved);
    state.saved.boots++;
    save();
    draw();
}

void game_event(Event event, int a, int b) {
    switch (event) {
    case EVENT_KEY_DOWN: trigger(a); break;
    case EVENT_KEY_UP: break;
    case EVENT_TOUCH_DOWN: touch(TOUCH_DOWN, a, b); break;
    case EVENT_TOUCH_MOVE: touch(TOUCH_MOVE, a, b); break;
    case EVENT_TOUCH_UP: touch(TOUCH_UP, a, b); break;
    case EVENT_MENU_CHOICE: answer(true, a); break;
    case EVENT_MENU_BACK: answer(false, 0); break;
    case EVENT_ANSWER: answer(a == ANSWER_OK, 0); break;
    default: return;
    }
    state.events++;
    state.keys = keys_held;
    draw();
}

void game_pause(bool paused) {
    state.paused = paused;
    state.pauses += paused;
    draw();
}
