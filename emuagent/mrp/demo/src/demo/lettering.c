#include "art.h"

static Sprite *fonts[3];

void lettering_load(void) {
    fonts[FONT_WHITE] = sprite_load("font-white");
    fonts[FONT_GOLD] = sprite_load("font-gold");
    fonts[FONT_LARGE] = sprite_load("font-large");
}

// Neighbours share a column of outline.
static int advance(Font font) { return fonts[font]->width - 1; }

int lettering_width(Font font, const char *text) { return strlen(text) * advance(font) + 1; }

void lettering_draw(Font font, const char *text, int x, int y) {
    for (; *text; text++, x += advance(font)) {
        if (*text >= '0' && *text <= '9') blit(sprite_frame(fonts[font], *text - '0'), x, y);
        if (*text >= 'A' && *text <= 'Z') blit(sprite_frame(fonts[font], *text - 'A' + 10), x, y);
    }
}

void lettering_centre(Font font, const char *text, int y) {
    lettering_draw(font, text, (screen.width - lettering_width(font, text)) / 2, y);
}

void lettering_score(Font font, int score, int x, int y) {
    char digits[12];
    sprintf(digits, "%06d", score);
    lettering_draw(font, digits, x, y);
}
