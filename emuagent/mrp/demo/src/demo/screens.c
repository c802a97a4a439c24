#include "screens.h"

enum { BAR_HEIGHT = 16, BAR_REACH = 36, ROW_HEIGHT = 20 };

static Sprite *logo, *wings;

void screens_load(void) {
    logo = sprite_load("logo");
    wings = sprite_load("wings");
}

static void draw_panel(int x, int y, int width, int height) {
    fill(x + 1, y, width - 2, height, INK);
    fill(x, y + 1, width, height - 2, INK);
    fill(x + 1, y + 1, width - 2, height - 2, STEEL);
    fill(x + 2, y + 1, width - 4, 1, RGB(0x9cacd8));
    fill(x + 2, y + 2, width - 4, height - 4, NAVY);
}

void draw_soft_keys(const char *left, const char *right) {
    int y = screen.height - BAR_HEIGHT;
    fill(0, y, screen.width, BAR_HEIGHT, NAVY);
    fill(0, y, screen.width, 1, INK);
    fill(0, y + 1, screen.width, 1, STEEL);
    lettering_draw(FONT_WHITE, left, 5, y + 4);
    lettering_draw(FONT_WHITE, right, screen.width - 5 - lettering_width(FONT_WHITE, right), y + 4);
}

bool on_soft_key_bar(int y) { return y >= screen.height - BAR_REACH; }

void draw_title(void) {
    int centre = screen.width / 2, y = screen.height / 4;
    draw_panel(centre - 32, y + 12, 64, 28);
    text_draw(u"云 雀", centre - text_width(u"云 雀") / 2, y + 20, GOLD);
    sprite_draw(wings, 0, pixels(centre, y - 27));
    sprite_draw(logo, 0, pixels(centre, y));

    y = (screen.height - BAR_HEIGHT - 24) / 8 * 8;
    draw_panel(centre - 64, y, 128, 16);
    char best[24];
    sprintf(best, "BEST %06d", scores_record(0)->score);
    if (scores_record(0)->score > 0 && ticks % 128 >= 64) lettering_centre(FONT_GOLD, best, y + 4);
    else lettering_centre(ticks % 32 < 16 ? FONT_WHITE : FONT_GOLD, "PRESS OK OR TAP", y + 4);
}

void draw_paused(void) {
    static const char *const help[][2] = {{"FLY", "ARROWS OR DRAG"}, {"BOMB", "OK OR BUTTON"}, {"FIRE", "AUTOMATIC"}};
    int x = screen.width / 2 - 80, y = screen.height / 2 - 44;
    draw_panel(x, y, 160, 84);
    lettering_centre(FONT_LARGE, "PAUSED", y + 9);
    for (int i = 0; i < COUNT(help); i++) {
        lettering_draw(FONT_GOLD, help[i][0], x + 10, y + 36 + 13 * i);
        lettering_draw(FONT_WHITE, help[i][1], x + 50, y + 36 + 13 * i);
    }
}

// draw_name leaves out the characters that do not fit.
static void draw_name(const Record *record, int x, int y, int width, Colour colour) {
    Char name[NAME_LENGTH + 1] = {0};
    memcpy(name, record->name, NAME_LENGTH * sizeof(Char));
    for (int length = NAME_LENGTH; text_width(name) > width;) name[--length] = 0;
    text_draw(name, x, y, colour);
}

static void draw_record(int rank, bool marked, int x, int y, int width) {
    const Record *record = scores_record(rank);
    Font font = marked ? FONT_GOLD : FONT_WHITE;
    fill(x, y, width, ROW_HEIGHT - 2, marked ? RGB(0x2858b0) : RGB(0x283460));
    lettering_draw(font, (char[]){'1' + rank, 0}, x + 3, y + 4);
    if (record->score == 0) return;
    draw_name(record, x + 16, y + 1, width - 20 - SCORE_WIDTH, marked ? GOLD : WHITE);
    lettering_score(font, record->score, x + width - SCORE_WIDTH - 3, y + 4);
}

void draw_scores(const char *heading, int marked_rank) {
    int width = min(screen.width - 16, 208), height = 36 + RANKS * ROW_HEIGHT + 8;
    int x = (screen.width - width) / 2, y = (screen.height - height) / 16 * 8;
    draw_panel(x, y, width, height);
    lettering_centre(FONT_LARGE, heading, y + 10);
    for (int rank = 0; rank < RANKS; rank++) {
        draw_record(rank, rank == marked_rank, x + 8, y + 37 + rank * ROW_HEIGHT, width - 16);
    }
}
