// The status bar is opaque, because still pixels over a moving ground cost bytes in every frame.
#include "screens.h"

enum { BUTTON_REACH = 40 };

static Sprite *heart, *bomb;

void hud_load(void) {
    heart = sprite_load("heart");
    bomb = sprite_load("bomb");
}

bool hud_pause_button_at(int x, int y) { return x >= screen.width - BUTTON_REACH && y < BUTTON_REACH; }

bool hud_bomb_button_at(int x, int y) {
    return player.bombs > 0 && x >= screen.width - BUTTON_REACH && y >= screen.height - BUTTON_REACH;
}

static void draw_bomb_button(void) {
    int x = screen.width - 17, y = screen.height - 17;
    draw_disc(x, y, 13, INK);
    draw_disc(x, y, 12, STEEL);
    draw_disc(x, y, 10, NAVY);
    sprite_draw(bomb, 0, pixels(x, y - 1));
    lettering_draw(FONT_WHITE, (char[]){'0' + player.bombs, 0}, x + 5, y + 4);
}

void hud_draw(void) {
    fill(0, 0, screen.width, HUD_HEIGHT, NAVY);
    fill(0, HUD_HEIGHT - 2, screen.width, 1, STEEL);
    fill(0, HUD_HEIGHT - 1, screen.width, 1, INK);
    lettering_score(FONT_WHITE, player.score, 4, 2);

    int hearts_x = screen.width - 22 - HULL_MAX * 11, best_x = (4 + SCORE_WIDTH + hearts_x - 18 - SCORE_WIDTH) / 2;
    lettering_draw(FONT_GOLD, "HI", best_x, 2);
    lettering_score(FONT_GOLD, max(player.score, scores_record(0)->score), best_x + 18, 2);
    for (int i = 0; i < HULL_MAX; i++) blit(sprite_frame(heart, i >= player.hull), hearts_x + i * 11, 3);
    fill(screen.width - 14, 3, 3, 8, WHITE);
    fill(screen.width - 9, 3, 3, 8, WHITE);
    if (player.bombs > 0) draw_bomb_button();
}
