// The endless islands. They are a function of place, painted a band at a time as they scroll in.
#pragma once
#include "art.h"

// The land's height is sampled on a grid of cells. Rows count northwards.
enum { CELL = 8, BAND = 2 * CELL };

// Heights at which the ground changes.
enum { SHALLOWS = 104, SHORE = 128, MEADOW = 138, CLIFF = 166 };

typedef enum { SUMMER, AUTUMN, WINTER, SEASONS } Season;

// relief.c
int relief_height(int column, int row);
int relief_woods(int column, int row); // 0 to 255
Season relief_season(int row);

// ground.c: paints the two rows of cells from `row` on. Bands must come in order.
void ground_load(void);
void ground_paint(Bitmap band, int row);

// scenery.c: adds what stands on the ground to the band being drawn into.
void scenery_load(void);
void scenery_paint(int columns, int row);

// land.c
void land_load(void);
void land_scroll(void);
void land_draw(void);
int land_height_at(Vector on_screen);

// clouds.c
void clouds_load(void);
void clouds_update(void);
void clouds_draw(void);
