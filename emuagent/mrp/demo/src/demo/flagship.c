// The boss at the end of each stage.
#include "battle.h"

enum { STATION_Y = HUD_HEIGHT + 40, ATTACK_FRAMES = 100, SINKING_FRAMES = 50, POINTS = 5000 };

static Craft craft;
static struct {
    bool live;
    Vector at;
    int age; // since it reached its station
    int hull, full_hull, flashing, sinking;
} ship;

void flagship_load(void) { craft = craft_load("flagship"); }
void flagship_clear(void) { ship.live = false; }
bool flagship_present(void) { return ship.live; }

void flagship_launch(void) {
    int hull = 150 + 30 * stage_difficulty();
    ship = (__typeof__(ship)){.live = true, .at = pixels(screen.width / 2, -24), .hull = hull, .full_hull = hull};
}

static bool fighting(void) { return ship.live && ship.hull > 0; }

// It takes three attacks in turn, with a breath between them, and fires faster when half wrecked.
static void attack(void) {
    int beat = ship.age % ATTACK_FRAMES, pace = ship.hull * 2 < ship.full_hull ? 3 : 4;
    if (beat < ATTACK_FRAMES / 5) return;
    switch (ship.age / ATTACK_FRAMES % 3) {
    case 0:
        if (beat % (4 * pace) == 0) orbs_fire_at_player(plus(ship.at, pixels(beat / (4 * pace) % 2 ? 26 : -26, 8)), 3);
        break;
    case 1:
        if (beat % (7 * pace) == 0) orbs_fire_ring(ship.at, 12 + stage_difficulty(), beat);
        break;
    default:
        if (beat % pace == 0) orbs_fire_ring(ship.at, 2, beat);
    }
}

static void sink(void) {
    ship.at.y += PIXEL;
    if (ship.sinking % 3 == 0) explode(plus(ship.at, pixels(random_between(-40, 40), random_between(-16, 16))), 0);
    if (ship.sinking % 16 == 0) effect_play(EFFECT_BOOM);
    if (++ship.sinking < SINKING_FRAMES) return;
    ship.live = false;
    explode_ring(ship.at, 14, 4, 0);
    explode_ring(ship.at, 38, 9, 2);
    pickup_drop(PICKUP_REPAIR, plus(ship.at, pixels(-12, 0)));
    pickup_drop(PICKUP_BOMB, plus(ship.at, pixels(12, 0)));
    for (int angle = 0; angle < TURN; angle += TURN / 8) {
        pickup_drop(PICKUP_COIN, plus(ship.at, polar(angle, 36 * PIXEL)));
    }
}

static bool touches(Vector point) { return within(ship.at, point, 44, 12) || within(ship.at, point, 10, 22); }

void flagship_update(void) {
    if (!ship.live) return;
    if (ship.flashing > 0) ship.flashing--;
    if (!fighting()) {
        sink();
    } else if (whole(ship.at.y) < STATION_Y) {
        ship.at.y += PIXEL;
    } else {
        // It sweeps out to each side and back, a pixel a frame.
        int reach = screen.width / 2 - 48;
        ship.at.x += (++ship.age + reach) / (2 * reach) % 2 ? -PIXEL : PIXEL;
        attack();
    }
    if (fighting() && touches(player.at)) player_hurt();
}

void flagship_damage(int amount) {
    if (!fighting()) return;
    ship.hull -= amount;
    ship.flashing = 2;
    if (ship.hull > 0) return;
    player_reward(POINTS * stage);
    orbs_clear();
}

bool flagship_strike(Vector at) {
    if (!fighting() || !touches(at)) return false;
    flagship_damage(1);
    return true;
}

void flagship_draw_shadow(void) {
    if (ship.live) craft_draw_shadow(&craft, ship.at);
}

void flagship_draw(void) {
    if (!ship.live) return;
    // Only the core shows a hit: a hull this large would strobe.
    craft_draw(&craft, 0, false, ship.at);
    if (ship.flashing > 0) draw_disc(whole(ship.at.x), whole(ship.at.y), 3, WHITE);
    if (!fighting()) return;
    int width = screen.width / 2, x = screen.width / 4, y = HUD_HEIGHT + 3;
    fill(x - 1, y - 1, width + 2, 6, INK);
    fill(x, y, width * ship.hull / ship.full_hull, 4, RED);
    fill(x, y, width * ship.hull / ship.full_hull, 1, RGB(0xffa0d0));
}
