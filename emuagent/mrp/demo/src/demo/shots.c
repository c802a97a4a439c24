#include "battle.h"

enum { BOLT_SPEED = 12, FAN_ANGLE = 3, COCKPIT_REACH = 5 };

typedef struct {
    bool live;
    Vector at, speed;
} Shot;

static Shot bolts[32], orbs[64];
static Sprite *bolt_sprite, *orb_sprite;

void shots_load(void) {
    bolt_sprite = sprite_load("bolt");
    orb_sprite = sprite_load("orb");
}

void orbs_clear(void) {
    EACH(orb, orbs) orb->live = false;
}

void shots_clear(void) {
    EACH(bolt, bolts) bolt->live = false;
    orbs_clear();
}

void bolt_fire(Vector from, int sideways) {
    Shot *bolt = VACANCY(bolts);
    if (bolt) *bolt = (Shot){true, from, pixels(sideways, -BOLT_SPEED)};
}

static void orb_fire(Vector from, Vector speed) {
    Shot *orb = VACANCY(orbs);
    if (orb && player.hull > 0) *orb = (Shot){true, from, speed};
}

static int orb_speed(void) { return 36 + 4 * stage_difficulty(); }

void orbs_fire_at_player(Vector from, int count) {
    Vector aim = towards(from, player.at, orb_speed());
    for (int i = 0; i < count; i++) orb_fire(from, rotated(aim, (2 * i - count + 1) * FAN_ANGLE / 2));
}

void orbs_fire_ring(Vector from, int count, int angle) {
    for (int i = 0; i < count; i++) orb_fire(from, polar(angle + i * TURN / count, orb_speed() * 7 / 8));
}

static void fly(Shot *shot) {
    shot->at = plus(shot->at, shot->speed);
    shot->live = on_screen(shot->at, 4);
}

void shots_update(void) {
    EACH(bolt, bolts) {
        fly(bolt);
        if (whole(bolt->at.y) < HUD_HEIGHT || enemies_strike(bolt->at) || flagship_strike(bolt->at)) bolt->live = false;
    }
    EACH(orb, orbs) {
        fly(orb);
        if (player.hull > 0 && within(player.at, orb->at, COCKPIT_REACH, COCKPIT_REACH)) {
            orb->live = false;
            player_hurt();
        }
    }
}

void shots_draw(void) {
    EACH(bolt, bolts) sprite_draw(bolt_sprite, 0, bolt->at);
    EACH(orb, orbs) sprite_draw(orb_sprite, 0, orb->at);
}
