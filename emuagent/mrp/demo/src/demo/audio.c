#include "battle.h"

enum { WAV_BYTES_PER_FRAME = 8000 / FRAMES_PER_SECOND };

static const char *const song_names[] = {"title.mid", "flight.mid", "flagship.mid"};
static const char *const effect_names[] = {"pop.wav", "coin.wav", "gift.wav", "hurt.wav", "boom.wav"};

static Asset songs[COUNT(song_names)], effects[COUNT(effect_names)];
static const Asset *playing;

void audio_load(void) {
    for (int i = 0; i < COUNT(songs); i++) songs[i] = asset_load(song_names[i]);
    for (int i = 0; i < COUNT(effects); i++) effects[i] = asset_load(effect_names[i]);
}

void music_play(Music music) {
    if (playing == &songs[music]) return;
    playing = &songs[music];
    sound_play(SOUND_MIDI, *playing, true);
}

void music_pause(bool paused) {
    if (paused) sound_stop(SOUND_MIDI);
    else sound_play(SOUND_MIDI, *playing, true);
}

void effect_play(Effect effect) {
    static Effect last;
    static int began = -1;
    bool sounding = ticks - began < effects[last].size / WAV_BYTES_PER_FRAME;
    if ((sounding && effect < last) || (effect == last && began == ticks)) return;
    last = effect;
    began = ticks;
    sound_play(SOUND_WAV, effects[effect], false);
}
