// Fixed-point motion and random numbers.
#pragma once
#include "mrp.h"

// Positions and speeds count sixteenths of a pixel, and angles 64ths of a turn.
enum { PIXEL = 16, TURN = 64 };

typedef struct {
    int x, y;
} Vector;

static inline int whole(int sixteenths) { return sixteenths >> 4; }
static inline Vector pixels(int x, int y) { return (Vector){x * PIXEL, y * PIXEL}; }
static inline Vector plus(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y}; }

// within tests whether b is in the box that reaches the given pixels to each side of a.
static inline bool within(Vector a, Vector b, int reach_x, int reach_y) {
    return abs(a.y - b.y) < reach_y * PIXEL && abs(a.x - b.x) < reach_x * PIXEL;
}
bool on_screen(Vector at, int margin);

// Angle 0 points down the screen, and TURN / 4 to the right.
Vector polar(int angle, int length);
Vector towards(Vector from, Vector to, int length);
Vector rotated(Vector v, int angle);
int sine(int angle, int amplitude);

uint32_t hash(int a, int b);
void random_seed(uint32_t seed);
// random_between includes both ends.
int random_between(int low, int high);
