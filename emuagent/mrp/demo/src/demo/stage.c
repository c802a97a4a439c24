// The script of a stage: waves, a warning, the flagship, and a rest.
#include "battle.h"
#include "land.h"

enum { WAVE_FRAMES = 36 * FRAMES_PER_SECOND, BANNER_FRAMES = 2 * FRAMES_PER_SECOND, ENTRY_Y = -14 };

int stage;

static enum { WAVES, WARNING, FLAGSHIP, CLEARED } phase;
static int elapsed, next_wave, waves;

int stage_difficulty(void) { return clamp(2 * (stage - 1), 0, 8); }

static void enter(int next) {
    phase = next;
    elapsed = 0;
}

void stage_begin(int number) {
    stage = number;
    next_wave = FRAMES_PER_SECOND;
    waves = 0;
    enter(WAVES);
    music_play(MUSIC_FLIGHT);
}

static void launch_wave(void) {
    static const EnemyKind order[] = {DRONE, DART, BOMBER, SWOOPER, DRONE, SWOOPER, DART};
    EnemyKind kind = order[waves % COUNT(order)];
    int side = waves % 2 ? 1 : -1, count = 4 + stage_difficulty() / 3, wing = min(stage, 2);
    int x = waves == 0 ? screen.width / 2 : random_between(52, screen.width - 52);
    waves++;
    switch (kind) {
    case DRONE:
        for (int i = 0; i < count; i++) enemy_launch(DRONE, pixels(x, ENTRY_Y), side, 10 * i);
        break;
    case DART:
        for (int i = -wing; i <= wing; i++) enemy_launch(DART, pixels(x + 26 * i, ENTRY_Y), side, 6 * abs(i));
        break;
    case SWOOPER:
        for (int i = 0; i < count; i++) {
            enemy_launch(SWOOPER, pixels(side > 0 ? 24 : screen.width - 24, ENTRY_Y), side, 7 * i);
        }
        break;
    default:
        enemy_launch(kind, pixels(x, ENTRY_Y), side, 0);
    }
}

static void place_surface_gun(void) {
    Vector at = pixels(random_between(3, screen.width / CELL - 3) * CELL, ENTRY_Y);
    int height = land_height_at(at);
    if (height < SHALLOWS + 6) enemy_launch(GUNBOAT, at, 0, 0);
    if (height > MEADOW && abs(height - CLIFF) > 7) enemy_launch(TURRET, at, 0, 0);
}

void stage_update(void) {
    elapsed++;
    switch (phase) {
    case WAVES:
        if (elapsed >= next_wave) {
            launch_wave();
            next_wave = elapsed + 64 - 4 * stage_difficulty();
        }
        if (elapsed % (100 - 5 * stage_difficulty()) == 0) place_surface_gun();
        if (elapsed == WAVE_FRAMES) {
            enter(WARNING);
            music_play(MUSIC_FLAGSHIP);
        }
        break;
    case WARNING:
        if (elapsed == 2 * BANNER_FRAMES) {
            enter(FLAGSHIP);
            flagship_launch();
        }
        break;
    case FLAGSHIP:
        if (!flagship_present()) enter(CLEARED);
        break;
    case CLEARED:
        if (elapsed == 2 * BANNER_FRAMES) stage_begin(stage + 1);
        break;
    }
}

static void draw_ribbon(const char *text, Colour edge) {
    int y = screen.height / 20 * 8;
    fill(0, y, screen.width, 24, edge);
    fill(0, y + 1, screen.width, 22, NAVY);
    lettering_centre(FONT_LARGE, text, y + 4);
}

void stage_draw_banner(void) {
    if (phase == WAVES && elapsed < BANNER_FRAMES * 3 / 4) {
        char text[20];
        sprintf(text, "STAGE %d", stage);
        draw_ribbon(text, STEEL);
    } else if (phase == WARNING && elapsed > BANNER_FRAMES) {
        draw_ribbon("WARNING", elapsed % 16 < 8 ? RED : GOLD);
    } else if (phase == CLEARED && elapsed < BANNER_FRAMES) {
        draw_ribbon("STAGE CLEAR", GOLD);
    }
}
