#include "screens.h"

// A new layout needs a new file name.
#define SAVE_FILE "skylark1.sav"

static struct {
    Record records[RANKS];
    Char pilot[NAME_LENGTH + 2];
} saved = {.pilot = u"Pilot"};

static int latest = UNRANKED, name_box;

void scores_load(void) { save_read(SAVE_FILE, &saved, sizeof saved); }
const Record *scores_record(int rank) { return &saved.records[rank]; }
int scores_latest_rank(void) { return latest; }

static void sign_and_save(void) {
    if (latest != UNRANKED) memcpy(saved.records[latest].name, saved.pilot, sizeof saved.pilot);
    save_write(SAVE_FILE, &saved, sizeof saved);
}

void scores_add(int score) {
    latest = UNRANKED;
    for (int rank = RANKS - 1; rank >= 0 && score > saved.records[rank].score; rank--) {
        if (rank + 1 < RANKS) saved.records[rank + 1] = saved.records[rank];
        saved.records[rank].score = score;
        latest = rank;
    }
    if (latest != UNRANKED) sign_and_save();
}

void scores_ask_name(void) {
    if (!name_box) name_box = edit_open(u"Your name 你的名字", saved.pilot, NAME_LENGTH);
}

void scores_take_name(bool accepted) {
    if (!name_box) return;
    Char name[NAME_LENGTH + 2] = {0};
    if (accepted && edit_read(name_box, name, NAME_LENGTH) > 0) {
        memcpy(saved.pilot, name, sizeof name);
        sign_and_save();
    }
    edit_close(name_box);
    name_box = 0;
}
