// Scrolling. The land moves one whole pixel a frame, so that a frame is mostly a copy of the last.
#include "land.h"

static Sprite *ring; // a frame for each band in view
static int scrolled, bands_painted;

static void paint_bands_in_view(void) {
    for (; bands_painted * BAND < scrolled + screen.height; bands_painted++) {
        Bitmap band = sprite_frame(ring, bands_painted % ring->frames);
        int row = bands_painted * BAND / CELL;
        ground_paint(band, row);
        draw_into(band);
        scenery_paint(band.width / CELL, row);
    }
    draw_into(screen);
}

void land_load(void) {
    ground_load();
    scenery_load();
    ring = sprite_blank((screen.width + CELL - 1) / CELL * CELL, BAND, screen.height / BAND + 2);
    paint_bands_in_view();
}

void land_scroll(void) {
    scrolled++;
    paint_bands_in_view();
}

void land_draw(void) {
    for (int band = scrolled / BAND; band < bands_painted; band++) {
        blit_opaque(sprite_frame(ring, band % ring->frames), 0, screen.height + scrolled - (band + 1) * BAND);
    }
}

int land_height_at(Vector at) {
    return relief_height((whole(at.x) + CELL / 2) / CELL, (screen.height + scrolled - whole(at.y) + CELL / 2) / CELL);
}
