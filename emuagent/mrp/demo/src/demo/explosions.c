// A fireball is a cluster of puffs that swell, cool and shrink. Its frames are painted at boot.
#include "battle.h"

enum { SIZE = 40, PUFFS = 6, FRAMES_PER_STEP = 2 };

static const struct {
    int spread, radius, core;
    Colour rim, body, light;
} steps[] = {
    {3, 4, 7, RGB(0xffe058), RGB(0xfff8c8), WHITE},
    {7, 7, 9, RGB(0xff9830), RGB(0xffe058), WHITE},
    {10, 7, 8, RGB(0xc83044), RGB(0xff9830), RGB(0xffe058)},
    {11, 7, 9, RGB(0x402838), RGB(0x884048), RGB(0xf07030)},
    {13, 5, 0, RGB(0x3c4060), RGB(0x687498), RGB(0x9cacc8)},
    {16, 2, 0, RGB(0x687498), RGB(0x9cacc8), RGB(0xc8d4e8)},
};

typedef struct {
    bool live;
    Vector at;
    int age; // negative before it goes off
} Explosion;

static Explosion explosions[32];
static Sprite *fireball;

static void paint_layer(int step, int inset, Colour colour) {
    int lift = inset / 2; // towards the light
    for (int i = 0; i < PUFFS; i++) {
        Vector offset = polar(3 + i * TURN / PUFFS + i * i % 5, steps[step].spread - i % 3);
        int radius = steps[step].radius - i * 2 % 3 - inset;
        draw_disc(SIZE / 2 + offset.x - lift, SIZE / 2 + offset.y - lift, radius, colour);
    }
    draw_disc(SIZE / 2, SIZE / 2, steps[step].core - inset, colour);
}

void explosions_load(void) {
    fireball = sprite_blank(SIZE, SIZE, COUNT(steps));
    for (int step = 0; step < COUNT(steps); step++) {
        draw_into(sprite_frame(fireball, step));
        paint_layer(step, 0, steps[step].rim);
        paint_layer(step, 1, steps[step].body);
        paint_layer(step, 3, steps[step].light);
    }
    draw_into(screen);
}

void explode(Vector at, int delay) {
    Explosion *explosion = VACANCY(explosions);
    if (explosion) *explosion = (Explosion){true, at, -delay};
}

void explode_ring(Vector centre, int radius, int count, int delay) {
    for (int i = 0; i < count; i++) explode(plus(centre, polar(i * TURN / count, radius * PIXEL)), delay + i % 3);
}

void explosions_update(void) {
    EACH(explosion, explosions) {
        explosion->at.y += PIXEL;
        explosion->live = ++explosion->age < COUNT(steps) * FRAMES_PER_STEP;
    }
}

void explosions_draw(void) {
    EACH(explosion, explosions) {
        if (explosion->age >= 0) sprite_draw(fireball, explosion->age / FRAMES_PER_STEP, explosion->at);
    }
}
