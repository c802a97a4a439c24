// Skylark, a shooter over an endless chain of islands. This file moves between its scenes.
#include "screens.h"

// After a crash, presses meant for the battle must not dismiss the scores.
enum { CRASH_FRAMES = 2 * FRAMES_PER_SECOND };

typedef enum { TITLE, BEST_SCORES, FLYING, PAUSED, CRASHING, GAME_OVER } Scene;

static Scene scene;
static int crashed_at;
static Vector finger; // in whole pixels

static bool can_sign(void) { return scene == GAME_OVER && scores_latest_rank() != UNRANKED; }

static void draw(void) {
    battle_draw();
    switch (scene) {
    case TITLE:
        draw_title();
        draw_soft_keys("START", "SCORES");
        break;
    case BEST_SCORES:
        draw_scores("BEST PILOTS", UNRANKED);
        draw_soft_keys("START", "BACK");
        break;
    case FLYING:
        stage_draw_banner();
        hud_draw();
        break;
    case PAUSED:
        hud_draw();
        draw_paused();
        draw_soft_keys("", "RESUME");
        break;
    case CRASHING:
        hud_draw();
        break;
    case GAME_OVER:
        hud_draw();
        draw_scores("GAME OVER", scores_latest_rank());
        draw_soft_keys("AGAIN", can_sign() ? "ENTER NAME" : "TITLE");
        break;
    }
    screen_flush();
}

static void show_title(void) {
    scene = TITLE;
    battle_clear();
    music_play(MUSIC_TITLE);
}

static void take_off(void) {
    scene = FLYING;
    random_seed(hash(uptime_ms(), 0));
    battle_clear();
    stage_begin(1);
}

static void crash(void) {
    scene = CRASHING;
    crashed_at = ticks;
    player.bombs = 0;
    scores_add(player.score);
    music_play(MUSIC_TITLE);
}

// The timer rests while the game is paused.
static void set_paused(bool paused) {
    scene = paused ? PAUSED : FLYING;
    music_pause(paused);
    game_timer();
}

// confirm is the select key, 5, the left soft key, or a tap.
static void confirm(void) {
    if (scene == FLYING) player_bomb();
    else if (scene == PAUSED) set_paused(false);
    else if (scene != CRASHING) take_off();
}

static void right_soft_key(void) {
    switch (scene) {
    case TITLE: scene = BEST_SCORES; break;
    case BEST_SCORES: scene = TITLE; break;
    case FLYING: set_paused(true); break;
    case PAUSED: set_paused(false); break;
    case CRASHING: break;
    case GAME_OVER:
        if (can_sign()) scores_ask_name();
        else show_title();
        break;
    }
}

static void touch(int x, int y) {
    finger = (Vector){x, y};
    if (scene == FLYING) {
        if (hud_pause_button_at(x, y)) right_soft_key();
        if (hud_bomb_button_at(x, y)) confirm();
    } else if (on_soft_key_bar(y)) {
        if (x < screen.width / 2) confirm();
        else right_soft_key();
    } else if (scene != GAME_OVER) { // There, a stray touch would cost the chance to sign.
        confirm();
    }
}

static void drag(int x, int y) {
    if (scene == FLYING) player_drag(x - finger.x, y - finger.y);
    finger = (Vector){x, y};
}

void game_event(Event event, int a, int b) {
    switch (event) {
    case EVENT_KEY_DOWN:
        if (scene == FLYING) player_tap(a);
        if (a == KEY_SELECT || a == KEY_5 || a == KEY_SOFT_LEFT) confirm();
        if (a == KEY_SOFT_RIGHT) right_soft_key();
        break;
    case EVENT_TOUCH_DOWN: touch(a, b); break;
    case EVENT_TOUCH_MOVE: drag(a, b); break;
    case EVENT_ANSWER: scores_take_name(a == ANSWER_OK); break;
    default: break;
    }
}

void game_timer(void) {
    if (scene != PAUSED) {
        timer_start(1000 / FRAMES_PER_SECOND);
        if (scene == FLYING) {
            player_steer();
            player_fire();
            stage_update();
        }
        battle_update();
    }
    if (scene == FLYING && player.hull == 0) crash();
    if (scene == CRASHING && ticks - crashed_at >= CRASH_FRAMES) scene = GAME_OVER;
    draw();
}

// A player who comes back from elsewhere gets a moment to find the ship.
void game_pause(bool paused) {
    if (!paused && scene == FLYING) player.shielded = max(player.shielded, FRAMES_PER_SECOND);
}

void game_start(void) {
    lettering_load();
    audio_load();
    scores_load();
    hud_load();
    screens_load();
    battle_load();
    show_title();
    game_timer();
}
