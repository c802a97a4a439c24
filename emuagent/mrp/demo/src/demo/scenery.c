// Woods, villages and waves.
#include "land.h"

static Sprite *trees[SEASONS], *tufts[SEASONS], *palm, *house, *field, *rock, *wavelet, *sailboat;

void scenery_load(void) {
    trees[SUMMER] = sprite_load("tree-summer");
    trees[AUTUMN] = sprite_load("tree-autumn");
    trees[WINTER] = sprite_load("tree-winter");
    tufts[SUMMER] = sprite_load("tuft-summer");
    tufts[AUTUMN] = sprite_load("tuft-autumn");
    tufts[WINTER] = sprite_load("tuft-winter");
    palm = sprite_load("palm");
    house = sprite_load("house");
    field = sprite_load("field");
    rock = sprite_load("rock");
    wavelet = sprite_load("wavelet");
    sailboat = sprite_load("sailboat");
}

static bool near_cliff(int column, int row) {
    bool high = relief_height(column, row) >= CLIFF;
    return (relief_height(column, row - 1) >= CLIFF) != high || (relief_height(column, row + 1) >= CLIFF) != high ||
           (relief_height(column - 1, row) >= CLIFF) != high || (relief_height(column + 1, row) >= CLIFF) != high;
}

// Each chooser gets a roll of 0 to 255, and returns NULL for bare ground.
static Sprite *choose_inland(int column, int row, int roll) {
    if (near_cliff(column, row)) return NULL;
    Season season = relief_season(row);
    int woods = relief_woods(column, row);
    if (woods > 140 && roll < 210) return trees[season];
    bool village_plot = woods < 84 && column % 2 == 0 && row % 2 == 0 && relief_height(column, row) > MEADOW + 5;
    if (village_plot && roll < 130) return house;
    if (village_plot && roll < 220 && season != WINTER) return field;
    if (woods < 84) return NULL;
    return roll < 6 ? rock : roll < 16 ? trees[season] : roll < 70 ? tufts[season] : NULL;
}

static Sprite *choose(int column, int row, int roll) {
    int height = relief_height(column, row);
    if (height < SHALLOWS - 4) return roll < 30 ? wavelet : NULL;
    if (height < SHORE - 10) return roll == 0 ? sailboat : NULL;
    if (height < SHORE + 3) return roll < 5 ? rock : NULL;
    if (height < MEADOW + 2) return roll < 40 && relief_season(row) == SUMMER ? palm : NULL;
    return choose_inland(column, row, roll);
}

// Things stand on the grid's points, and are painted from north to south so that near hides far.
// Those just south of the band reach into it.
void scenery_paint(int columns, int first_row) {
    for (int row = first_row + BAND / CELL; row >= first_row - 1; row--) {
        for (int column = 0; column <= columns; column++) {
            uint32_t dice = hash(row, column);
            Sprite *sprite = choose(column, row, dice >> 24);
            if (!sprite) continue;
            int x = column * CELL, y = BAND - (row - first_row) * CELL;
            if (sprite != house && sprite != field) {
                x += (dice >> 8 & 3) - 2;
                y += dice >> 10 & 3;
            }
            int frame = (dice >> 12 & 0xff) * sprite->frames >> 8;
            blit(sprite_frame(sprite, frame), x - sprite->width / 2, y - sprite->height + 3);
        }
    }
}
