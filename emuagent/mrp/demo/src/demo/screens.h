// What is drawn over the battle, and the table of scores.
#pragma once
#include "battle.h"

// scores.c
enum { RANKS = 5, NAME_LENGTH = 8, UNRANKED = -1 };

typedef struct {
    int32_t score; // 0 for a free place
    Char name[NAME_LENGTH + 2];
} Record;

void scores_load(void);
const Record *scores_record(int rank);
// scores_add stores a score at once, under the last name that the player gave.
void scores_add(int score);
int scores_latest_rank(void);
// The name box changes the latest score. The game goes on while it is open.
void scores_ask_name(void);
void scores_take_name(bool accepted);

// hud.c
void hud_load(void);
void hud_draw(void);
bool hud_pause_button_at(int x, int y);
bool hud_bomb_button_at(int x, int y);

// screens.c: the bar at the bottom names what the soft keys do, and its halves are buttons.
void screens_load(void);
void draw_title(void);
void draw_paused(void);
void draw_scores(const char *heading, int marked_rank);
void draw_soft_keys(const char *left, const char *right);
bool on_soft_key_bar(int y);
