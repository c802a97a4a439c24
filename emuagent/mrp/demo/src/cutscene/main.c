// cutscene is for tests of scene skipping. It draws every 50 ms.
//
// Play changes every frame, and only inside the play area: x 20..220, y 60..260 of a 240x320
// screen, with the same margins at other sizes. `select` starts a scene of 60 frames, each of which
// changes the picture outside that area, as does the return to play. Any other key changes a row of
// lamps at the top of the play area at once, during a scene too.
#include "mrp.h"

enum { FRAME_MS = 50, SCENE_FRAMES = 3000 / FRAME_MS, MARGIN_X = 20, MARGIN_Y = 60, BALL = 16, LAMPS = 16 };

static int play_frames, scene_frames_left, presses;

static int bounce(int distance, int range) { return abs((distance + range) % (2 * range) - range); }

static void draw_play(void) {
    int width = screen.width - 2 * MARGIN_X, height = screen.height - 2 * MARGIN_Y;
    fill(0, 0, screen.width, screen.height, RGB(0x303030));
    fill(MARGIN_X, MARGIN_Y, width, height, RGB(0x006030));
    int x = bounce(play_frames * 3, width - BALL), y = bounce(play_frames * 2, height - BALL);
    fill(MARGIN_X + x, MARGIN_Y + y, BALL, BALL, RGB(0xffffff));
}

static void draw_scene(void) {
    int frame = SCENE_FRAMES - scene_frames_left;
    fill(0, 0, screen.width, screen.height, RGB(0x000080) + (frame << 5));
    fill(frame * screen.width / SCENE_FRAMES, 0, 8, screen.height, RGB(0xffd040));
}

static void draw(void) {
    if (scene_frames_left > 0) draw_scene();
    else draw_play();
    for (int i = 0; i < LAMPS; i++) {
        fill(MARGIN_X + i * 8, MARGIN_Y, 8, 8, presses >> i & 1 ? RGB(0xff4040) : RGB(0x000000));
    }
    screen_flush();
}

void game_start(void) { game_timer(); }

void game_timer(void) {
    timer_start(FRAME_MS);
    if (scene_frames_left > 0) scene_frames_left--;
    else play_frames++;
    draw();
}

void game_event(Event event, int a, int b) {
    (void)b;
    if (event != EVENT_KEY_DOWN) return;
    if (a != KEY_SELECT) presses++;
    else if (scene_frames_left == 0) scene_frames_left = SCENE_FRAMES;
    draw();
}
