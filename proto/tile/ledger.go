package tile

import "slices"

// ledger is what the encoder knows of the frames in the history. It decides which to forget.
// Animation repeats within a few frames, so most of the history is simply the latest. The oldest
// part is for frames that were much unlike the next, such as the game behind a menu.
type ledger struct {
	serial uint32      // of the frame being coded
	spare  uint32      // of the frame whose plane it reuses. A new plane is like frame 0, which is black.
	frames []frameNote // by age
	// ages maps the low bits of a serial to that frame's age, or to forgotten.
	ages [serialCount]int16
}

type frameNote struct {
	serial uint32
	used   uint32 // the serial of the last frame that drew on it
	lost   int    // tiles that the next frame had to find elsewhere
}

const (
	serialCount = 1 << 9
	forgotten   = ageCurrent - 1
)

// firstKept is the age from which frames are kept on their merit.
func (l *ledger) firstKept() int {
	return len(l.frames) - (len(l.frames)+7)/8 - min(len(l.frames)-1, 1)
}

// open starts a frame.
func (l *ledger) open() {
	l.serial++
	for age, f := range slices.Backward(l.frames) {
		l.ages[f.serial%serialCount] = int16(age)
	}
	l.ages[l.serial%serialCount] = ageCurrent
}

// close ends the frame, and returns the age to forget if the history is full.
func (l *ledger) close(tiles []tileRecord, full bool) (forget int) {
	for _, t := range tiles {
		if age := t.a.age(); age > 0 {
			l.frames[age].used = l.serial
		}
		l.frames[0].lost += int(one(t.a.age() != 0 || t.kind >= kindPixels))
	}
	if full {
		forget = l.firstKept()
		for age := forget + 1; age < len(l.frames); age++ {
			if l.merit(age) <= l.merit(forget) {
				forget = age
			}
		}
		l.spare = l.frames[forget].serial
		l.ages[l.spare%serialCount] = forgotten
		l.frames = slices.Delete(l.frames, forget, forget+1)
	}
	l.frames = slices.Insert(l.frames, 0, frameNote{serial: l.serial, used: l.serial})
	return forget
}

// merit halves after a few seconds without use, and goes on falling.
func (l *ledger) merit(age int) int {
	f := l.frames[age]
	return f.lost << 10 / (int(min(l.serial-f.used, 1<<20)) + 128)
}
