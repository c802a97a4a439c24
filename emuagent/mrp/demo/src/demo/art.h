// Sprites and lettering.
#pragma once
#include "maths.h"

#define INK RGB(0x141428)
#define NAVY RGB(0x1c2448)
#define STEEL RGB(0x506098)
#define GOLD RGB(0xffe058)
#define WHITE RGB(0xffffff)
#define RED RGB(0xf04848)

// Sprite is the layout of a .spr member.
typedef struct {
    uint16_t width, height, frames;
    Colour pixels[];
} Sprite;

// sprite.c
Sprite *sprite_load(const char *name);
Sprite *sprite_blank(int width, int height, int frames);
Bitmap sprite_frame(Sprite *sprite, int frame);
void sprite_draw(Sprite *sprite, int frame, Vector centre);
void draw_disc(int x, int y, int radius, Colour colour);

// Craft is a sprite that flashes when hit and can cast a shadow.
typedef struct {
    Sprite *sprite, *flash;
    uint8_t *shadow; // half the width of each row, at half size
} Craft;

Craft craft_load(const char *name);
void craft_draw(const Craft *craft, int frame, bool flashing, Vector centre);
void craft_draw_shadow(const Craft *craft, Vector centre);

// lettering.c: our own fonts have digits and capitals. Anything else is a space.
typedef enum { FONT_WHITE, FONT_GOLD, FONT_LARGE } Font;

void lettering_load(void);
int lettering_width(Font font, const char *text);
void lettering_draw(Font font, const char *text, int x, int y);
void lettering_centre(Font font, const char *text, int y);
void lettering_score(Font font, int score, int x, int y);
enum { SCORE_WIDTH = 43, SCORE_MAX = 999999 };
