package overlap

// relatedShare is one in how many of the smaller file's varied blocks the other must hold.
const relatedShare = 10

// AreRelated reports whether two uncompressed files share enough to be builds of one program.
// Files with nothing but padding are taken to be.
func AreRelated(a, b []byte) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	unseen, filter := map[block]bool{}, make([]bool, 1<<filterBits)
	for varied := range variedBlocks(a) {
		unseen[varied], filter[filterIndex(varied[:])] = true, true
	}
	enough := len(unseen) - (len(unseen)+relatedShare-1)/relatedShare
	for ; len(b) >= blockBytes && len(unseen) > enough; b = b[1:] {
		if filter[filterIndex(b)] {
			delete(unseen, block(b))
		}
	}
	return len(unseen) <= enough
}
