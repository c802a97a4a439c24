package tile

// clue is the index of a weight. The mixer's table starts with pages, one for each kind
// of clue with few values. Its end is shared by the hashes of all the others.
type clue = uint32

const (
	hashedBits  = 12
	weightCount = firstHashed + 1<<hashedBits
)

// The pages, each after the size of the one before. Their order is not part of the format.
const (
	pageGlobal         clue = 0
	pageStillNear           = pageGlobal + 1<<4
	pageStillRow            = pageStillNear + 1<<9
	pageExpectedNear        = pageStillRow + 1<<9
	pageExpectedWide        = pageExpectedNear + 1<<12
	pageExpectedSource      = pageExpectedWide + 1<<12
	pageCachedNear          = pageExpectedSource + 1<<12
	pageCachedFrame         = pageCachedNear + 1<<7
	pageKindNear            = pageCachedFrame + 1<<4
	pageKindWide            = pageKindNear + 1<<12
	pageSecondFit           = pageKindWide + 1<<12
	pageSecondNear          = pageSecondFit + 1<<10
	pageChoiceKin           = pageSecondNear + 1<<12
	pageChoicePlace         = pageChoiceKin + 1<<12
	pageLengthFine          = pageChoicePlace + 1<<11
	pageLengthCoarse        = pageLengthFine + 1<<10
	pageDigit               = pageLengthCoarse + 1<<6
	firstHashed             = pageDigit + 1<<10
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
