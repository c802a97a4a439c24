#include "art.h"

Sprite *sprite_load(const char *name) {
    char member[32];
    sprintf(member, "%s.spr", name);
    return asset_load(member).data;
}

Sprite *sprite_blank(int width, int height, int frames) {
    Sprite *sprite = allocate(sizeof(Sprite) + width * height * frames * sizeof(Colour));
    *sprite = (Sprite){width, height, frames};
    draw_into((Bitmap){sprite->pixels, width, height * frames});
    fill(0, 0, width, height * frames, TRANSPARENT);
    draw_into(screen);
    return sprite;
}

Bitmap sprite_frame(Sprite *sprite, int frame) {
    return (Bitmap){sprite->pixels + frame * sprite->width * sprite->height, sprite->width, sprite->height};
}

void sprite_draw(Sprite *sprite, int frame, Vector centre) {
    blit(sprite_frame(sprite, frame), whole(centre.x) - sprite->width / 2, whole(centre.y) - sprite->height / 2);
}

void draw_disc(int x, int y, int radius, Colour colour) {
    if (radius < 1) return;
    for (int dy = 0, dx = radius; dy <= radius; dy++) {
        while (dx * dx + dy * dy > radius * radius + radius / 2) dx--;
        fill(x - dx, y - dy, 2 * dx + 1, 1, colour);
        fill(x - dx, y + dy, 2 * dx + 1, 1, colour);
    }
}

static Sprite *whitened(Sprite *sprite) {
    Sprite *flash = sprite_blank(sprite->width, sprite->height, 1);
    for (int i = 0; i < sprite->width * sprite->height; i++) {
        Colour colour = sprite->pixels[i];
        // Halfway to white: halve each channel, and set its top bit.
        flash->pixels[i] = colour == TRANSPARENT || colour == INK ? colour : (colour >> 1 & 0x7bef) | 0x8410;
    }
    return flash;
}

// Craft are symmetrical, so the left edge is enough.
static uint8_t *trace_shadow(Sprite *sprite) {
    uint8_t *reach = allocate(sprite->height / 2);
    for (int y = 0; y < sprite->height / 2; y++) {
        int x = 0;
        while (x < sprite->width / 2 && sprite->pixels[2 * y * sprite->width + x] == TRANSPARENT) x++;
        reach[y] = (sprite->width / 2 - x) / 2;
    }
    return reach;
}

Craft craft_load(const char *name) {
    Sprite *sprite = sprite_load(name);
    return (Craft){sprite, whitened(sprite), trace_shadow(sprite)};
}

void craft_draw(const Craft *craft, int frame, bool flashing, Vector centre) {
    if (flashing) sprite_draw(craft->flash, 0, centre);
    else sprite_draw(craft->sprite, frame, centre);
}

// A shadow is one flat colour. A see-through one would be new pixels in every frame.
void craft_draw_shadow(const Craft *craft, Vector centre) {
    int rows = craft->sprite->height / 2;
    int x = whole(centre.x) + 10 + rows / 2, y = whole(centre.y) + 16 + rows / 2;
    for (int row = 0; row < rows; row++) {
        fill(x - craft->shadow[row], y + row, 2 * craft->shadow[row] + 1, 1, RGB(0x204068));
    }
}
