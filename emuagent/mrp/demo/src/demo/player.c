#include "battle.h"

enum { KEY_SPEED = 4 * PIXEL, DRAG_SPEED = 12 * PIXEL, EDGE = 10, RELOAD_FRAMES = 5, BOMB_DAMAGE = 20 };

Player player;

static Craft ship;
static Sprite *flame;
static Vector goal; // where keys and drags have sent the ship
static bool banking;
static uint32_t tapped; // keys that went down since the last frame, and may be up again

void player_load(void) {
    ship = craft_load("ship");
    flame = sprite_load("flame");
}

void player_reset(void) {
    goal = pixels(screen.width / 2, screen.height * 2 / 3);
    player = (Player){.at = goal, .hull = HULL_MAX, .guns = 2, .bombs = 2};
    banking = false;
}

static void move_goal(Vector by) {
    goal.x = clamp(goal.x + by.x, EDGE * PIXEL, (screen.width - EDGE) * PIXEL);
    goal.y = clamp(goal.y + by.y, (HUD_HEIGHT + EDGE) * PIXEL, (screen.height - EDGE) * PIXEL);
}

// The ship follows a finger's motion and not its place, so that the finger need not hide it.
void player_drag(int dx, int dy) { move_goal(pixels(dx, dy)); }

void player_tap(Key key) { tapped |= 1u << key; }

static int held(Key arrow, Key digit, Key corner, Key other_corner) {
    return ((keys_held | tapped) & (1u << arrow | 1u << digit | 1u << corner | 1u << other_corner)) != 0;
}

void player_steer(void) {
    int right = held(KEY_RIGHT, KEY_6, KEY_3, KEY_9) - held(KEY_LEFT, KEY_4, KEY_1, KEY_7);
    int down = held(KEY_DOWN, KEY_8, KEY_7, KEY_9) - held(KEY_UP, KEY_2, KEY_1, KEY_3);
    tapped = 0;
    move_goal((Vector){right * KEY_SPEED, down * KEY_SPEED});
    Vector step = {clamp(goal.x - player.at.x, -DRAG_SPEED, DRAG_SPEED),
                   clamp(goal.y - player.at.y, -DRAG_SPEED, DRAG_SPEED)};
    player.at = plus(player.at, step);
    banking = abs(step.x) > PIXEL;
    if (player.shielded > 0) player.shielded--;
}

void player_fire(void) {
    static const struct {
        int8_t x, sideways;
    } barrels[GUNS_MAX][GUNS_MAX] = {
        {{0, 0}},
        {{-6, 0}, {6, 0}},
        {{-8, -1}, {0, 0}, {8, 1}},
        {{-10, -2}, {-4, 0}, {4, 0}, {10, 2}},
    };
    if (ticks % RELOAD_FRAMES != 0) return;
    for (int i = 0; i < player.guns; i++) {
        __auto_type barrel = barrels[player.guns - 1][i];
        bolt_fire(plus(player.at, pixels(barrel.x, -4)), barrel.sideways);
    }
}

void player_bomb(void) {
    // The shield also keeps a double press from spending two.
    if (player.bombs == 0 || player.shielded > 0) return;
    player.bombs--;
    player.shielded = FRAMES_PER_SECOND;
    explode_ring(player.at, 36, 6, 0);
    explode_ring(player.at, 80, 10, 4);
    orbs_clear();
    enemies_damage_all(BOMB_DAMAGE);
    flagship_damage(BOMB_DAMAGE);
    effect_play(EFFECT_BOOM);
}

void player_hurt(void) {
    if (player.shielded > 0 || player.hull == 0) return;
    player.hull--;
    player.guns = max(1, player.guns - 1);
    player.shielded = 2 * FRAMES_PER_SECOND;
    explode(player.at, 0);
    if (player.hull == 0) explode_ring(player.at, 16, 5, 3);
    effect_play(player.hull == 0 ? EFFECT_BOOM : EFFECT_HURT);
    vibrate(player.hull == 0 ? 300 : 80);
}

void player_reward(int points) {
    if (player.hull > 0) player.score = min(player.score + points, SCORE_MAX);
}

void player_draw_shadow(void) {
    if (player.hull > 0) craft_draw_shadow(&ship, player.at);
}

void player_draw(void) {
    if (player.hull == 0) return;
    sprite_draw(flame, ticks % flame->frames, plus(player.at, pixels(0, 14)));
    craft_draw(&ship, banking, false, player.at);
    if (player.shielded == 0) return;
    for (int angle = 0; angle < TURN; angle += TURN / 8) {
        Vector spark = polar(angle + 2 * ticks, 19);
        draw_disc(whole(player.at.x) + spark.x, whole(player.at.y) + spark.y, 2, RGB(0x3890f0));
        draw_disc(whole(player.at.x) + spark.x, whole(player.at.y) + spark.y, 1, WHITE);
    }
}
