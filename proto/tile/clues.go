package tile

// clue is the index of a weight. The mixer's table starts with pages, one for each kind
// of clue with few values. Its end is shared by the hashes of all the others.
type clue = uint32

const (
	pageSize    = 1 << 12
	hashedBits  = 12
	weightCount = firstHashed + 1<<hashedBits
)

// The pages. Their order is not part of the format.
const (
	pageGlobal clue = iota * pageSize
	pageStillNear
	pageStillRow
	pageExpectedNear
	pageExpectedWide
	pageExpectedSource
	pageCachedNear
	pageCachedFrame
	pageKindNear
	pageKindWide
	pageSecondFit
	pageSecondNear
	pageChoiceKin
	pageChoicePlace
	pageLengthFine
	pageLengthCoarse
	pageDigit
	firstHashed
)

// The kinds of hashed clue.
const (
	hashExpectedPlace uint32 = iota
	hashExpectedSource
	hashKindPlace
	hashKindSource
	hashChoice
	hashDigitFine
	hashDigitCoarse
)

// hashed returns the clue for a pair of values, of which a is below 2^24.
func hashed(kind, a, b uint32) clue {
	return firstHashed + ((a+kind<<24)*0x9e3779b1^b)*0x85ebca6b>>(32-hashedBits)
}
