#!/bin/sh
# Makes the files of this folder: 0.2 s of 440 Hz at half of full scale, with 660 Hz on the right in stereo.
set -eu
cd "$(dirname "$0")"

tone() {
	name=$1 rate=$2 waves='0.5*sin(2*PI*440*t)'
	shift 2
	case $name in *stereo*) waves="$waves|0.5*sin(2*PI*660*t)" ;; esac
	ffmpeg -v error -y -f lavfi -i "aevalsrc=$waves:s=$rate:d=0.2" -bitexact "$@" "$name"
}

tone pcm8.wav 8000 -c:a pcm_u8
tone pcm16-stereo.wav 11025 -c:a pcm_s16le
tone pcm24.wav 4000 -c:a pcm_s24le
tone float.wav 4000 -c:a pcm_f32le
tone alaw.wav 8000 -c:a pcm_alaw
tone mulaw.wav 8000 -c:a pcm_mulaw
tone ima.wav 8000 -c:a adpcm_ima_wav -block_size 256
tone ima-stereo.wav 8000 -c:a adpcm_ima_wav -block_size 256
tone microsoft.wav 8000 -c:a adpcm_ms -block_size 256
tone microsoft-stereo.wav 8000 -c:a adpcm_ms -block_size 256
tone mpeg1-stereo.mp3 44100 -b:a 64k
tone mpeg25.mp3 8000 -b:a 24k
tone mp3.wav 22050 -c:a libmp3lame -b:a 32k
