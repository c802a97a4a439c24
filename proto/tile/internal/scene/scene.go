// Package scene draws moving pictures of the kinds that games show, for tests and benchmarks.
package scene

import "math"

// Scene gives the colour, as 0xRRGGBB, of any pixel of any frame.
type Scene func(frame, x, y int) uint32

// All returns one scene of each kind, by name.
func All(seed int) map[string]Scene {
	return map[string]Scene{
		"scroller": Scroller(seed),
		"title":    Sprites(seed, Blinking(Photo(seed))),
		"dithered": Sprites(seed, Dithered(Photo(seed))),
		"fade":     Fade(12, Dithered(Photo(seed))),
		"menus":    Cuts(3, Blinking(Tiled(seed)), Dithered(Photo(seed)), Sprites(seed, Tiled(seed+1))),
		"noise":    Noise(seed),
	}
}

func random(values ...int) uint32 {
	h := uint64(len(values))
	for _, v := range values {
		h = (h ^ uint64(v)) * 0x9e3779b97f4a7c15
		h ^= h >> 29
	}
	return uint32(h * 0xbf58476d1ce4e5b9 >> 40)
}

// Noise is new random colours in each frame.
func Noise(seed int) Scene {
	return func(frame, x, y int) uint32 { return random(seed, frame, x, y) }
}

// Photo is a still of smooth shapes with some grain.
func Photo(seed int) Scene {
	return func(_, x, y int) uint32 {
		light := 50*math.Sin(float64(x+seed*7)/23+2*math.Sin(float64(y)/31)) + float64(random(seed, x, y)%12)
		var color uint32
		for channel := range 3 {
			tint := 60 * math.Sin(float64(x*(channel+1)+y*(3-channel))/90+float64(seed))
			color = color<<8 | uint32(120+light+tint)
		}
		return color
	}
}

// Dithered reduces a scene to 216 colours.
func Dithered(s Scene) Scene {
	return func(frame, x, y int) uint32 {
		source, threshold := s(frame, x, y), [4]uint32{6, 32, 44, 19}[y&1<<1|x&1]
		var color uint32
		for shift := 0; shift < 24; shift += 8 {
			color |= (source>>shift&0xff + threshold) / 51 * 51 << shift
		}
		return color
	}
}

// Tiled is an endless still map, made of a few patterns in a few colours.
func Tiled(seed int) Scene {
	return func(_, x, y int) uint32 {
		pattern := int(random(seed, x>>4, y>>4) % 6)
		return random(seed, pattern, int(random(seed, pattern, x&15/2, y&15)%4))
	}
}

// Moving scrolls a scene by so many pixels a frame.
func Moving(dx, dy int, s Scene) Scene {
	return func(frame, x, y int) uint32 { return s(frame, x+dx*frame, y+dy*frame) }
}

// Scroller is a game with two layers that scroll at different speeds, sprites, and a fixed panel.
func Scroller(seed int) Scene {
	far, near, panel := Moving(1, 0, Tiled(seed)), Moving(3, seed%3-1, Tiled(seed+1)), Blinking(Tiled(seed+2))
	return Sprites(seed, func(frame, x, y int) uint32 {
		switch {
		case y < 13:
			return panel(frame, x, y+20)
		case y < 40:
			return far(frame, x, y)
		}
		return near(frame, x, y)
	})
}

// Sprites sends three animated discs across a scene.
func Sprites(seed int, s Scene) Scene {
	return func(frame, x, y int) uint32 {
		for i := range 3 {
			dx, dy := x-(seed*11+i*37+frame*(i+1))%200, y-(seed*5+i*29+frame*(2-i))%150
			if dx*dx+dy*dy < 90 {
				return random(i, int(random(i, frame%3, dx>>1, dy>>1)%5))
			}
		}
		return s(frame, x, y)
	}
}

// Blinking shows a line of marks like writing in every other pair of frames.
func Blinking(s Scene) Scene {
	return func(frame, x, y int) uint32 {
		if frame&2 != 0 && y >= 21 && y < 30 && x >= 10 && x < 70 && random(x, y/2)%3 == 0 {
			return 0xffffff
		}
		return s(frame, x, y)
	}
}

// Fade brings a scene in from black over so many frames, and out again.
func Fade(frames int, s Scene) Scene {
	return func(frame, x, y int) uint32 {
		phase := frame % (2 * frames)
		source, level := s(frame, x, y), uint32(min(phase, 2*frames-phase)*256/frames)
		return source&0xff00ff*level>>8&0xff00ff | source&0xff00*level>>8&0xff00
	}
}

// Cuts shows each scene in turn for so many frames, round and round.
func Cuts(frames int, scenes ...Scene) Scene {
	return func(frame, x, y int) uint32 { return scenes[frame/frames%len(scenes)](frame, x, y) }
}
