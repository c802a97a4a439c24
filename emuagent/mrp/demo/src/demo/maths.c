#include "maths.h"

bool on_screen(Vector at, int margin) {
    int x = whole(at.x), y = whole(at.y);
    return x >= -margin && x < screen.width + margin && y >= -margin && y < screen.height + margin;
}

int sine(int angle, int amplitude) {
    static const uint16_t quarter[] = {0, 25, 50, 74, 98, 121, 142, 162, 181, 198, 213, 226, 237, 245, 251, 255, 256};
    int step = angle & (TURN / 2 - 1);
    int value = quarter[min(step, TURN / 2 - step)] * amplitude / 256;
    return angle & TURN / 2 ? -value : value;
}

static int cosine(int angle, int amplitude) { return sine(angle + TURN / 4, amplitude); }

Vector polar(int angle, int length) { return (Vector){sine(angle, length), cosine(angle, length)}; }

Vector rotated(Vector v, int angle) {
    return (Vector){cosine(angle, v.x) + sine(angle, v.y), cosine(angle, v.y) - sine(angle, v.x)};
}

Vector towards(Vector from, Vector to, int length) {
    int dx = to.x - from.x, dy = to.y - from.y;
    int distance = max(abs(dx), abs(dy)) + min(abs(dx), abs(dy)) * 3 / 8; // within 7%
    if (distance == 0) return polar(0, length);
    return (Vector){dx * length / distance, dy * length / distance};
}

uint32_t hash(int a, int b) {
    uint32_t h = a * 0x27d4eb2du + b * 0x9e3779b1u;
    h = (h ^ h >> 15) * 0x85ebca6bu;
    return h ^ h >> 13;
}

static uint32_t state;

void random_seed(uint32_t seed) { state = seed; }

int random_between(int low, int high) {
    state = state * 1664525 + 1013904223;
    return low + (int)((state >> 16) * (high - low + 1) >> 16);
}
