package tile

import "slices"

// findGlobal lets a grid of tiles vote for the reference that suits most of the frame.
func (e *frameEncoder[P]) findGlobal() reference {
	const grid, maxSearches = 6, 5
	stillRows := 0
	for _, still := range e.still[:e.rows] {
		stillRows += int(one(still))
	}
	if 2*stillRows > e.rows {
		return 0
	}
	var room [3 + maxSearches]reference
	nominees := append(room[:0], 0)
	for _, r := range [...]reference{e.global, e.lastGlobal} {
		if !slices.Contains(nominees, r) {
			nominees = append(nominees, r)
		}
	}
	voter := func(i int) (x, y int) {
		i = i * 7 % (grid * grid) // so that the few searches are spread out
		return (2*(i%grid) + 1) * e.cols / (2 * grid) * tileSize, (2*(i/grid) + 1) * e.rows / (2 * grid) * tileSize
	}
	for i, searches := 0, 0; i < grid*grid && searches < maxSearches; i++ {
		x, y := voter(i)
		if !slices.ContainsFunc(nominees, func(r reference) bool { return e.matches(r, x, y) }) {
			searches++
			if r, ok := e.findTile(x, y); ok {
				nominees = append(nominees, r)
			}
		}
	}
	winner, most := reference(0), 0
	for _, r := range nominees {
		votes := 0
		for i := 0; i < grid*grid && votes+grid*grid-i > most; i++ {
			if x, y := voter(i); e.matches(r, x, y) {
				votes++
			}
		}
		if votes > most {
			winner, most = r, votes
		}
	}
	return winner
}

// findTile looks for an exact match of the tile at x, y in past frames.
func (e *frameEncoder[P]) findTile(x, y int) (reference, bool) {
	if r, ok := e.findNearby(x, y); ok {
		return r, true
	}
	var room [alignments]reference
	for _, r := range e.recall(room[:0], x, y) {
		if r.age() != ageCurrent && e.matches(r, x, y) {
			return r, true
		}
	}
	// The patch table has long lost sight of the oldest frames.
	for age := e.ledger.firstKept(); age < len(e.past); age++ {
		if r := newReference(age, 0, 0); e.matches(r, x, y) {
			return r, true
		}
	}
	return 0, false
}

// findNearby returns the nearest exact match of the tile at x, y in the last frame.
func (e *frameEncoder[P]) findNearby(x, y int) (found reference, ok bool) {
	const radius = 16
	at := e.offset(x, y)
	probeAt, telling := e.busiestQuad(at)
	if !telling {
		return 0, false
	}
	probe := quad(e.current[probeAt:])
	left, right := max(-radius, -x), min(radius, (e.cols-1)*tileSize-x)
	nearest := 2*radius + 1
	for i := range 2*radius + 1 {
		dy := unzigzag(i)
		if max(dy, -dy) >= nearest || y+dy < 0 || y+dy > (e.rows-1)*tileSize {
			continue
		}
		row := e.past[0][probeAt+dy*e.stride+left:][:right-left+4]
		for dx := left; len(row) >= 4; dx, row = dx+1, row[1:] {
			if quad(row) != probe {
				continue
			}
			r, distance := newReference(0, dx, dy), max(dx, -dx)+max(dy, -dy)
			if distance < nearest && e.matches(r, x, y) {
				found, ok, nearest = r, true, distance
			}
		}
	}
	return found, ok
}

// busiestQuad finds the four pixels of a tile that rule out most places at once, unless it is flat.
func (e *frameEncoder[P]) busiestQuad(corner int) (at int, ok bool) {
	var most uint32
	for i := range 2 * tileSize {
		start := corner + i/2*e.stride + i%2*4
		p := e.current[start:][:4]
		if changes := one(p[0] != p[1]) + one(p[1] != p[2]) + one(p[2] != p[3]) + one(p[0] != p[2]); changes > most {
			at, most = start, changes
		}
	}
	return at, most > 0
}
