// One cloud at a time drifts by, faster than the land.
#include "land.h"

enum { WIDTH = 88, HEIGHT = 44, SHAPES = 2, SPEED = 2 };

static const struct {
    int8_t x, y, radius;
} puffs[SHAPES][8] = {
    {{38, 16, 15}, {56, 19, 12}, {21, 24, 11}, {71, 27, 9}, {9, 30, 7}, {51, 31, 11}, {32, 32, 10}, {81, 31, 5}},
    {{50, 17, 12}, {34, 21, 10}, {65, 25, 9}, {22, 28, 7}, {53, 30, 9}, {38, 31, 8}, {13, 31, 4}, {75, 30, 4}},
};

static Sprite *cloud;
static Vector position;
static int passed;

void clouds_load(void) {
    cloud = sprite_blank(WIDTH, HEIGHT, SHAPES);
    for (int shape = 0; shape < SHAPES; shape++) {
        draw_into(sprite_frame(cloud, shape));
        for (int i = 0; i < COUNT(puffs[shape]); i++) {
            __auto_type puff = puffs[shape][i];
            draw_disc(puff.x, puff.y, puff.radius, RGB(0xa8c4e8));
        }
        for (int i = 0; i < COUNT(puffs[shape]); i++) {
            __auto_type puff = puffs[shape][i];
            draw_disc(puff.x, puff.y - 2, puff.radius - 1, RGB(0xd8e8f8));
            draw_disc(puff.x - 1, puff.y - 3, puff.radius - 3, WHITE);
        }
    }
    draw_into(screen);
    position = pixels(24, screen.height / 2);
}

void clouds_update(void) {
    position.y += SPEED * PIXEL;
    if (whole(position.y) < screen.height + HEIGHT) return;
    passed++;
    int inset = hash(passed, 0) >> 26;
    position = pixels(passed % 2 ? screen.width - inset : inset, -screen.height);
}

void clouds_draw(void) { sprite_draw(cloud, passed % SHAPES, position); }
