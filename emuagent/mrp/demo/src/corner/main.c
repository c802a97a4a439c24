// corner is built for a screen of 176x220, whatever the phone has. The select key turns the screen,
// and a touch leaves one white pixel.
#include "mrp.h"

enum { SHORT_SIDE = 176, LONG_SIDE = 220, PLAT_ROTATE = 101 };

static bool sideways;

static void draw(int x, int y) {
    int width = sideways ? LONG_SIDE : SHORT_SIDE, height = sideways ? SHORT_SIDE : LONG_SIDE;
    fill(0, 0, width, height, RGB(0x203060));
    fill(x, y, 1, 1, RGB(0xffffff));
    screen_flush();
}

void game_start(void) {
    screen_flush(); // As real games do, before anything shows their size.
    draw(0, 0);
}

void game_event(Event event, int a, int b) {
    if (event == EVENT_TOUCH_DOWN) draw(a, b);
    if (event == EVENT_KEY_DOWN && a == KEY_SELECT && HOST(37, int, int, int)(PLAT_ROTATE, sideways ? 0 : 3) == 0) {
        sideways = !sideways;
        screen = (Bitmap){screen.pixels, screen.height, screen.width};
        draw(0, 0);
    }
}
