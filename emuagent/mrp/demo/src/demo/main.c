// A ship that steers over a scrolling sea.
#include "mrp.h"

static int frame, x, y;

void game_start(void) {
    x = screen.width / 2, y = screen.height - 40;
    game_timer();
}

void game_event(Event event, int a, int b) {
    if (event == EVENT_TOUCH_DOWN || event == EVENT_TOUCH_MOVE) x = a, y = b;
}

void game_timer(void) {
    timer_start(40);
    frame++;
    x = clamp(x + 4 * (key_held(KEY_RIGHT) - key_held(KEY_LEFT)), 0, screen.width);
    y = clamp(y + 4 * (key_held(KEY_DOWN) - key_held(KEY_UP)), 0, screen.height);
    fill(0, 0, screen.width, screen.height, RGB(0x2060b0));
    for (int i = 0; i < 40; i++) fill(i * i * 37 % screen.width, (i * 53 + frame) % screen.height, 8, 1, RGB(0x80c0f0));
    fill(x - 8, y - 8, 16, 16, RGB(0xffffff));
    screen_flush();
}
