// flash measures delay: it redraws inside every key or touch event, and is otherwise still and
// silent. Each picture differs from the one before, by a few flat rectangles.
#include "mrp.h"

#define BACKGROUND RGB(0x181c30)
#define KEY_FACE RGB(0x2c3450)
#define LAMP_OFF RGB(0x485478)
#define LAMP_ON RGB(0xffd040)
#define LABEL RGB(0xe8f0ff)
#define FINGER RGB(0x40e0d0)

enum { COLUMNS = 3, ROWS = 7, HEADER = 40, MARGIN = 6, COUNTER_LAMPS = 16, FINGER_RADIUS = 12 };

static const struct {
    Key key;
    const Char *label;
} pad[ROWS][COLUMNS] = {
    {{KEY_SOFT_LEFT, u"L"}, {KEY_UP, u"↑"}, {KEY_SOFT_RIGHT, u"R"}},
    {{KEY_LEFT, u"←"}, {KEY_SELECT, u"OK"}, {KEY_RIGHT, u"→"}},
    {{0}, {KEY_DOWN, u"↓"}, {0}},
    {{KEY_1, u"1"}, {KEY_2, u"2"}, {KEY_3, u"3"}},
    {{KEY_4, u"4"}, {KEY_5, u"5"}, {KEY_6, u"6"}},
    {{KEY_7, u"7"}, {KEY_8, u"8"}, {KEY_9, u"9"}},
    {{KEY_STAR, u"*"}, {KEY_0, u"0"}, {KEY_POUND, u"#"}},
};

static unsigned events;
static struct {
    bool down;
    int x, y;
} finger;

static void label(const Char *text, int centre, int y) { text_draw(text, centre - text_width(text) / 2, y, LABEL); }

// The count is shown in Gray code, in which each step changes exactly one lamp.
static void draw_counter(void) {
    unsigned count = events % (1 << COUNTER_LAMPS), gray = count ^ count >> 1;
    int left = screen.width / 2 - COUNTER_LAMPS * 4;
    for (int i = 0; i < COUNTER_LAMPS; i++) fill(left + i * 8, 26, 6, 6, gray >> i & 1 ? LAMP_ON : LAMP_OFF);
}

static void draw_pad(void) {
    int width = (screen.width - 2 * MARGIN) / COLUMNS, height = (screen.height - HEADER - MARGIN) / ROWS;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            if (!pad[row][column].label) continue;
            int x = MARGIN + column * width, y = HEADER + row * height;
            fill(x + 2, y, width - 4, height - 3, KEY_FACE);
            fill(x + 2, y, 10, height - 3, key_held(pad[row][column].key) ? LAMP_ON : LAMP_OFF);
            label(pad[row][column].label, x + 5 + width / 2, y + (height - 3 - TEXT_HEIGHT) / 2);
        }
    }
}

static void draw(void) {
    fill(0, 0, screen.width, screen.height, BACKGROUND);
    label(u"Press or touch", screen.width / 2, 6);
    draw_pad();
    if (finger.down) {
        fill(finger.x - FINGER_RADIUS, finger.y - 1, 2 * FINGER_RADIUS + 1, 3, FINGER);
        fill(finger.x - 1, finger.y - FINGER_RADIUS, 3, 2 * FINGER_RADIUS + 1, FINGER);
    }
    draw_counter(); // Last, so that the finger cannot hide a change.
    screen_flush();
}

void game_start(void) { draw(); }

void game_event(Event event, int a, int b) {
    if (event == EVENT_TOUCH_DOWN || event == EVENT_TOUCH_MOVE || event == EVENT_TOUCH_UP) {
        finger.down = event != EVENT_TOUCH_UP;
        finger.x = a;
        finger.y = b;
    } else if (event != EVENT_KEY_DOWN && event != EVENT_KEY_UP) {
        return;
    }
    events++;
    draw();
}
