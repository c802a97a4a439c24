// The order in which things move and are drawn.
#include "battle.h"
#include "land.h"

int ticks;

void battle_load(void) {
    land_load();
    clouds_load();
    player_load();
    shots_load();
    enemies_load();
    flagship_load();
    pickups_load();
    explosions_load();
}

void battle_clear(void) {
    shots_clear();
    enemies_clear();
    flagship_clear();
    pickups_clear();
    player_reset();
}

void battle_update(void) {
    ticks++;
    land_scroll();
    clouds_update();
    enemies_update();
    flagship_update();
    shots_update();
    pickups_update();
    explosions_update();
}

void battle_draw(void) {
    land_draw();
    enemies_draw_surface();
    flagship_draw_shadow();
    player_draw_shadow();
    clouds_draw();
    flagship_draw();
    enemies_draw_air();
    explosions_draw();
    pickups_draw();
    player_draw();
    shots_draw();
}
