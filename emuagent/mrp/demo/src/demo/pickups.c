#include "battle.h"

enum { MAGNET_REACH = 44, MAGNET_SPEED = 5 * PIXEL, GRAB_REACH = 14, COIN_POINTS = 100, GIFT_POINTS = 300 };

typedef struct {
    bool live;
    PickupKind kind;
    Vector at;
} Pickup;

static Pickup pickups[20];
static Sprite *coin, *gift;

void pickups_load(void) {
    coin = sprite_load("coin");
    gift = sprite_load("gift");
}

void pickups_clear(void) {
    EACH(pickup, pickups) pickup->live = false;
}

void pickup_drop(PickupKind kind, Vector at) {
    Pickup *pickup = VACANCY(pickups);
    if (pickup) *pickup = (Pickup){true, kind, at};
}

static void collect(PickupKind kind) {
    if (kind == PICKUP_GUNS) player.guns = min(player.guns + 1, GUNS_MAX);
    if (kind == PICKUP_BOMB) player.bombs = min(player.bombs + 1, BOMBS_MAX);
    if (kind == PICKUP_REPAIR) player.hull = min(player.hull + 1, HULL_MAX);
    player_reward(kind == PICKUP_COIN ? COIN_POINTS : GIFT_POINTS);
    effect_play(kind == PICKUP_COIN ? EFFECT_COIN : EFFECT_GIFT);
}

void pickups_update(void) {
    EACH(pickup, pickups) {
        bool drawn_in = player.hull > 0 && within(player.at, pickup->at, MAGNET_REACH, MAGNET_REACH);
        pickup->at = plus(pickup->at, drawn_in ? towards(pickup->at, player.at, MAGNET_SPEED) : pixels(0, 1));
        pickup->live = on_screen(pickup->at, 16);
        if (drawn_in && within(player.at, pickup->at, GRAB_REACH, GRAB_REACH)) {
            pickup->live = false;
            collect(pickup->kind);
        }
    }
}

void pickups_draw(void) {
    EACH(pickup, pickups) {
        if (pickup->kind == PICKUP_COIN) sprite_draw(coin, ticks / 4 % coin->frames, pickup->at);
        else sprite_draw(gift, pickup->kind, pickup->at);
    }
}
