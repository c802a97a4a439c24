// Everything that takes part in a flight.
#pragma once
#include "art.h"

enum { FRAMES_PER_SECOND = 25, HUD_HEIGHT = 16 };

// EACH visits the live members of an array.
#define EACH(item, array) for (__auto_type item = array; item < array + COUNT(array); item++) if (item->live)
// VACANCY is a member that is not live, or NULL.
#define VACANCY(array) ({ \
    __auto_type slot = array; \
    while (slot < array + COUNT(array) && slot->live) slot++; \
    slot < array + COUNT(array) ? slot : NULL; \
})

// battle.c
extern int ticks; // frames since boot

void battle_load(void);
void battle_clear(void);
void battle_update(void);
void battle_draw(void);

// player.c
enum { HULL_MAX = 3, GUNS_MAX = 4, BOMBS_MAX = 3 };

typedef struct {
    Vector at;
    int hull, guns, bombs, score;
    int shielded; // frames
} Player;

extern Player player;

void player_load(void);
void player_reset(void);
void player_tap(Key key);
void player_drag(int dx, int dy);
void player_steer(void);
void player_fire(void);
void player_bomb(void);
void player_hurt(void);
void player_reward(int points);
void player_draw_shadow(void);
void player_draw(void);

// shots.c: the player fires bolts, and enemies fire orbs.
void shots_load(void);
void shots_clear(void);
void bolt_fire(Vector from, int sideways);
void orbs_fire_at_player(Vector from, int count);
void orbs_fire_ring(Vector from, int count, int angle);
void orbs_clear(void);
void shots_update(void);
void shots_draw(void);

// enemies.c
typedef enum { DRONE, DART, SWOOPER, BOMBER, TURRET, GUNBOAT, ENEMY_KINDS } EnemyKind;

void enemies_load(void);
void enemies_clear(void);
// An enemy enters after `delay` frames. `side`, 1 or -1, is the way that it first turns.
void enemy_launch(EnemyKind kind, Vector at, int side, int delay);
void enemies_update(void);
bool enemies_strike(Vector at);
void enemies_damage_all(int damage);
void enemies_draw_surface(void);
void enemies_draw_air(void);

// flagship.c
void flagship_load(void);
void flagship_clear(void);
void flagship_launch(void);
bool flagship_present(void);
void flagship_update(void);
bool flagship_strike(Vector at);
void flagship_damage(int damage);
void flagship_draw_shadow(void);
void flagship_draw(void);

// stage.c
extern int stage; // from 1

void stage_begin(int number);
void stage_update(void);
void stage_draw_banner(void);
int stage_difficulty(void); // 0 to 8

// pickups.c
typedef enum { PICKUP_GUNS, PICKUP_BOMB, PICKUP_REPAIR, PICKUP_COIN } PickupKind;

void pickups_load(void);
void pickups_clear(void);
void pickup_drop(PickupKind kind, Vector at);
void pickups_update(void);
void pickups_draw(void);

// explosions.c
void explosions_load(void);
void explode(Vector at, int delay);
void explode_ring(Vector centre, int radius, int count, int delay);
void explosions_update(void);
void explosions_draw(void);

// audio.c: later effects in the list cut earlier ones short, but not the other way round.
typedef enum { MUSIC_TITLE, MUSIC_FLIGHT, MUSIC_FLAGSHIP } Music;
typedef enum { EFFECT_POP, EFFECT_COIN, EFFECT_GIFT, EFFECT_HURT, EFFECT_BOOM } Effect;

void audio_load(void);
void music_play(Music music);
void music_pause(bool paused);
void effect_play(Effect effect);
