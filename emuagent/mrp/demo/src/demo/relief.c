// The shape of the land.
#include "land.h"

// Each season has a chain of islands, with open sea between one and the next.
enum { CHAIN_ROWS = 192, STRAIT_ROWS = 20, FIRST_ROW = 24, SEED = 11 };

// The sea covers more than half, because shots are easier to see over it.
enum { FLOOD = 10 };

// noise is 0 to 255, and varies over 1 << scale cells.
static int noise(int column, int row, int scale, int seed) {
    int size = 1 << scale, x = column >> scale, y = (row >> scale) + seed * 1000;
    int right = column & (size - 1), up = row & (size - 1);
    int south = (hash(x, y) >> 24) * (size - right) + (hash(x + 1, y) >> 24) * right;
    int north = (hash(x, y + 1) >> 24) * (size - right) + (hash(x + 1, y + 1) >> 24) * right;
    return (south * (size - up) + north * up) >> 2 * scale;
}

static int compute_height(int column, int row) {
    column -= screen.width / (2 * CELL); // Every screen has the same view at its centre.
    int height = (noise(column, row, 4, SEED) * 12 + noise(column + 3, row + 5, 3, SEED + 1) * 11 +
                  noise(column + 1, row + 2, 2, SEED + 2) * 6 + noise(column, row, 1, SEED + 3) * 2 +
                  (int)(hash(column, row) >> 24)) >> 5;
    int along = (row + FIRST_ROW) % CHAIN_ROWS;
    int into_strait = max(0, STRAIT_ROWS - min(along, CHAIN_ROWS - along));
    return max(0, height - FLOOD - into_strait * 6);
}

// Ground and scenery ask for each point several times within a few rows.
int relief_height(int column, int row) {
    static struct {
        int16_t column, height;
        int row;
    } known[8][64];
    __auto_type entry = &known[row & 7][column & 63];
    if (entry->height == 0 || entry->row != row || entry->column != column) {
        *entry = (__typeof__(*entry)){column, compute_height(column, row), row};
    }
    return entry->height;
}

int relief_woods(int column, int row) { return noise(column - screen.width / (2 * CELL), row, 2, SEED + 4); }

Season relief_season(int row) { return (row + FIRST_ROW) / CHAIN_ROWS % SEASONS; }
