// Sea, beaches, meadows and cliffs.
#include "land.h"

// A layer reaches from the one before up to `top`. Edges are hard, because dither codes badly.
typedef struct {
    int top;
    Colour colour[SEASONS];
} Layer;

#define ALL_YEAR(hex) {RGB(hex), RGB(hex), RGB(hex)}

static const Layer layers[] = {
    {72, ALL_YEAR(0x184c98)},
    {90, ALL_YEAR(0x1c5ca8)},
    {SHALLOWS, ALL_YEAR(0x2070b8)},
    {114, {RGB(0x2890c8), RGB(0x288cc0), RGB(0x3888c8)}},
    {121, {RGB(0x38b4d0), RGB(0x38a8c0), RGB(0x60a8d8)}},
    {SHORE - 2, {RGB(0x70d8d8), RGB(0x68c8c0), RGB(0x98d0e8)}},
    {SHORE, ALL_YEAR(0xf0fcf8)},
    {SHORE + 2, {RGB(0xd8c088), RGB(0xc8a878), RGB(0x8898b8)}},
    {MEADOW - 2, {RGB(0xf8e4a8), RGB(0xe8d0a0), RGB(0xb0bcd4)}},
    {MEADOW, {RGB(0x489848), RGB(0x788038), RGB(0xf8fcff)}},
    {150, {RGB(0x78c450), RGB(0xb8bc58), RGB(0xe0ecf8)}},
    {CLIFF - 4, {RGB(0x60b44c), RGB(0xa0ac50), RGB(0xd0e0f0)}},
    {CLIFF - 1, {RGB(0x409048), RGB(0x788040), RGB(0xa8bcdc)}},
    {CLIFF + 1, {RGB(0x584038), RGB(0x583830), RGB(0x485070)}},
    {184, {RGB(0x90d058), RGB(0xd0c860), RGB(0xe8f0fc)}},
    {256, {RGB(0xa8dc68), RGB(0xe4d878), RGB(0xf8fcff)}},
};

// A cliff shows its south face, listed from the foot up to the lip, in light and shade.
enum { FACE_ROWS = 9 };
static const Colour face[FACE_ROWS][2] = {
    {RGB(0x483038), RGB(0x483038)}, {RGB(0x785040), RGB(0x583c38)}, {RGB(0x986848), RGB(0x785040)},
    {RGB(0x986848), RGB(0x785040)}, {RGB(0xb88858), RGB(0x785040)}, {RGB(0xb88858), RGB(0x986848)},
    {RGB(0xd0a870), RGB(0x986848)}, {RGB(0x785040), RGB(0x583c38)}, {RGB(0xe0e8a8), RGB(0xe0e8a8)},
};

static Colour ramp[256]; // by height
static Season ramp_season = SEASONS;
static uint8_t *rows_climbed; // for each column of pixels, since it crossed onto high ground

void ground_load(void) {
    rows_climbed = allocate(screen.width + CELL);
    for (int x = 0; x < screen.width + CELL; x++) rows_climbed[x] = FACE_ROWS;
}

static void mix_ramp(Season season) {
    const Layer *layer = layers;
    for (int height = 0; height < COUNT(ramp); height++) {
        if (height >= layer->top) layer++;
        ramp[height] = layer->colour[season];
    }
    ramp_season = season;
}

// paint_run paints one row of a cell, between two heights given in eighths.
static void paint_run(Colour *out, int x, int left, int right) {
    int fine_height = left * CELL;
    for (int end = x + CELL; x < end; x++, fine_height += right - left) {
        int height = fine_height >> 6;
        out[x] = ramp[height];
        if (height < CLIFF) {
            rows_climbed[x] = 0;
        } else if (rows_climbed[x] < FACE_ROWS) {
            out[x] = face[rows_climbed[x]++][hash(x >> 1, 0) >> 31];
        }
    }
}

static void paint_cell(Colour *south_row, int stride, int column, int row) {
    int south_west = relief_height(column, row), south_east = relief_height(column + 1, row);
    int north_west = relief_height(column, row + 1), north_east = relief_height(column + 1, row + 1);
    for (int y = 0; y < CELL; y++) {
        paint_run(south_row - y * stride, column * CELL, south_west * (CELL - y) + north_west * y,
                  south_east * (CELL - y) + north_east * y);
    }
}

void ground_paint(Bitmap band, int row) {
    if (relief_season(row) != ramp_season) mix_ramp(relief_season(row));
    for (int i = 0; i < BAND / CELL; i++) {
        Colour *south_row = band.pixels + (BAND - 1 - i * CELL) * band.width;
        for (int column = 0; column < band.width / CELL; column++) paint_cell(south_row, band.width, column, row + i);
    }
}
