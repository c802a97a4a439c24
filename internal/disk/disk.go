// Package disk tells how much room a disk has, and holds some in reserve.
package disk

// lowAt is the free space from which a disk counts as low, unless that is over a quarter of it.
const lowAt = 256 << 20

// IsLow reports whether the disk that holds a path is nearly full. One that cannot be measured is not.
func IsLow(path string) bool {
	free, total, err := space(path)
	return err == nil && free < min(lowAt, total/4)
}

// fullAt is the free space below which a large save no longer fits, unless that is over a sixteenth of the disk.
const fullAt = 4 << 20

// IsFull reports whether the disk that holds a path is as good as full. One that cannot be measured is not.
func IsFull(path string) bool {
	free, total, err := space(path)
	return err == nil && free < min(fullAt, total/16)
}
