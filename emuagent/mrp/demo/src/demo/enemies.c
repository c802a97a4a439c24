#include "battle.h"

static const struct {
    const char *sprite;
    int hull, points;
    int reload, orbs; // frames between volleys at the lowest difficulty, and their size
    bool flies;
} kinds[ENEMY_KINDS] = {
    [DRONE] = {"drone", 2, 50, 0, 0, true},
    [DART] = {"dart", 1, 80, 150, 1, true},
    [SWOOPER] = {"swooper", 1, 100, 190, 1, true},
    [BOMBER] = {"bomber", 14, 500, 56, 3, true},
    [TURRET] = {"turret", 3, 200, 80, 1, false},
    [GUNBOAT] = {"gunboat", 4, 250, 96, 2, false},
};

typedef struct {
    bool live;
    EnemyKind kind;
    Vector at;
    int age; // negative while it waits to enter
    int side, hull, reloading, flashing;
} Enemy;

// A surface gun glows before it fires, and no gun fires from too near to dodge.
enum { GLOW_FRAMES = 10, POINT_BLANK = 48, MARGIN = 48 };

// Bolts pass an enemy that has only just come in, so that the player gets to see it.
enum { SAFE_ABOVE = HUD_HEIGHT + 28 };

static Enemy enemies[24];
static Craft crafts[ENEMY_KINDS];

void enemies_load(void) {
    for (int kind = 0; kind < ENEMY_KINDS; kind++) crafts[kind] = craft_load(kinds[kind].sprite);
}

void enemies_clear(void) {
    EACH(enemy, enemies) enemy->live = false;
}

static int reload_time(EnemyKind kind) { return kinds[kind].reload * (12 - stage_difficulty()) / 12; }

void enemy_launch(EnemyKind kind, Vector at, int side, int delay) {
    Enemy *enemy = VACANCY(enemies);
    if (!enemy) return;
    *enemy = (Enemy){true, kind, at, -delay, side, kinds[kind].hull, 20 + random_between(0, reload_time(kind)), 0};
}

static Vector speed_of(const Enemy *enemy) {
    int haste = 2 * stage_difficulty();
    switch (enemy->kind) {
    case DRONE: return (Vector){enemy->side * sine(enemy->age + TURN / 4, 3 * PIXEL), 2 * PIXEL + haste};
    case DART: return (Vector){clamp((player.at.x - enemy->at.x) / 64, -PIXEL / 2, PIXEL / 2), 3 * PIXEL + haste};
    case SWOOPER: return polar(enemy->side * clamp((enemy->age - screen.height / 16) / 2, 0, TURN * 3 / 8), 4 * PIXEL);
    default: return pixels(0, 1); // The land's speed.
    }
}

static bool in_view(const Enemy *enemy) { return enemy->age >= 0 && on_screen(enemy->at, 16); }

static bool touches(const Enemy *enemy, Vector point, int slack) {
    const Sprite *sprite = crafts[enemy->kind].sprite;
    return within(enemy->at, point, sprite->width / 2 + slack, sprite->height / 2 + slack);
}

static void destroy(Enemy *enemy) {
    enemy->live = false;
    player_reward(kinds[enemy->kind].points);
    explode(enemy->at, 0);
    effect_play(enemy->kind == BOMBER ? EFFECT_BOOM : EFFECT_POP);
    if (enemy->kind == BOMBER) {
        explode_ring(enemy->at, 15, 3, 2);
        bool armed = player.guns == GUNS_MAX;
        pickup_drop(!armed ? PICKUP_GUNS : player.hull < HULL_MAX ? PICKUP_REPAIR : PICKUP_BOMB, enemy->at);
    } else if (!kinds[enemy->kind].flies || random_between(0, 3) == 0) {
        pickup_drop(PICKUP_COIN, enemy->at);
    }
}

static void damage(Enemy *enemy, int amount) {
    enemy->hull -= amount;
    enemy->flashing = 2;
    if (enemy->hull <= 0) destroy(enemy);
}

static void shoot(Enemy *enemy) {
    if (kinds[enemy->kind].orbs == 0 || --enemy->reloading > 0) return;
    enemy->reloading = reload_time(enemy->kind);
    if (on_screen(enemy->at, -HUD_HEIGHT) && !within(enemy->at, player.at, POINT_BLANK, POINT_BLANK)) {
        orbs_fire_at_player(enemy->at, kinds[enemy->kind].orbs);
    }
}

void enemies_update(void) {
    EACH(enemy, enemies) {
        if (++enemy->age < 0) continue;
        enemy->at = plus(enemy->at, speed_of(enemy));
        enemy->live = on_screen(enemy->at, MARGIN);
        if (enemy->flashing > 0) enemy->flashing--;
        shoot(enemy);
        if (kinds[enemy->kind].flies && player.hull > 0 && touches(enemy, player.at, 0)) {
            player_hurt();
            damage(enemy, 1);
        }
    }
}

bool enemies_strike(Vector at) {
    EACH(enemy, enemies) {
        if (whole(enemy->at.y) > SAFE_ABOVE && touches(enemy, at, 2)) {
            damage(enemy, 1);
            return true;
        }
    }
    return false;
}

void enemies_damage_all(int amount) {
    EACH(enemy, enemies) {
        if (in_view(enemy)) damage(enemy, amount);
    }
}

void enemies_draw_surface(void) {
    EACH(enemy, enemies) {
        if (!kinds[enemy->kind].flies) {
            craft_draw(&crafts[enemy->kind], enemy->reloading < GLOW_FRAMES, enemy->flashing, enemy->at);
        }
    }
    EACH(enemy, enemies) {
        if (enemy->kind == BOMBER) craft_draw_shadow(&crafts[BOMBER], enemy->at);
    }
}

void enemies_draw_air(void) {
    EACH(enemy, enemies) {
        const Craft *craft = &crafts[enemy->kind];
        if (kinds[enemy->kind].flies && enemy->age >= 0) {
            craft_draw(craft, ticks / 2 % craft->sprite->frames, enemy->flashing, enemy->at);
        }
    }
}
