// Rectangles and bitmaps.
#include "mrp.h"

enum { BLIT_COPY = 2, BLIT_KEYED = 6 };

void draw_into(Bitmap target) {
    *(Colour **)host_table[91] = target.pixels;
    *(int *)host_table[92] = target.width;
    *(int *)host_table[93] = target.height;
}

void screen_flush(void) {
    HOST(29, void, Colour *, int, int, int, int)(screen.pixels, 0, 0, screen.width, screen.height);
}

void fill(int x, int y, int width, int height, Colour colour) {
    HOST(122, void, int, int, int, int, int, int, int)
    (x, y, width, height, colour >> 8 & 0xf8, colour >> 3 & 0xfc, colour << 3 & 0xf8);
}

static void blit_with(int operation, Bitmap source, int x, int y) {
    HOST(120, void, Colour *, int, int, int, int, int, int, int, int, int)
    (source.pixels, x, y, source.width, source.height, operation, TRANSPARENT, 0, 0, source.width);
}

void blit(Bitmap source, int x, int y) { blit_with(BLIT_KEYED, source, x, y); }
void blit_opaque(Bitmap source, int x, int y) { blit_with(BLIT_COPY, source, x, y); }
