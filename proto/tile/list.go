package tile

import (
	"cmp"
	"encoding/binary"
	"slices"
)

const (
	listVersion    = 1
	listHeaderSize = 3
	maxListed      = 8192
	checkSize      = 3
	checkBits      = 8 * checkSize
)

// listKey shortens a digest for a list of n blocks: to one of n buckets, and a check.
// However long the list, another block has one chance in 2^24 of passing for one in it.
func listKey(digest uint64, n int) uint64 {
	return digest>>32%uint64(n)<<checkBits | digest%(1<<checkBits)
}

// listSize allows two bits a block for the buckets: in order, they take few steps.
func listSize(n int) int { return listHeaderSize + n*checkSize + (2*n+7)/8 }

// listID is what a stream's header calls a list. It is never 0.
func listID(list []byte) uint32 {
	var id uint32
	for _, b := range list {
		id = stir(id, uint32(b))
	}
	return id | 1
}

// listing is a cache list as the player remembers it.
type listing struct {
	id     uint32
	blocks []*block
}

// makeList sorts the blocks and lists them.
func makeList(blocks []*block) []byte {
	n := len(blocks)
	slices.SortFunc(blocks, func(a, b *block) int { return cmp.Compare(listKey(a.digest, n), listKey(b.digest, n)) })
	list := make([]byte, listSize(n))
	list[0] = listVersion
	binary.LittleEndian.PutUint16(list[1:], uint16(n))
	checks, buckets := list[listHeaderSize:], list[listHeaderSize+n*checkSize:]
	for i, b := range blocks {
		key := listKey(b.digest, n)
		copy(checks[i*checkSize:], []byte{byte(key), byte(key >> 8), byte(key >> 16)})
		bit := int(key>>checkBits) + i
		buckets[bit/8] |= 1 << (bit % 8)
	}
	return list
}

// cacheList is a cache list as the encoder reads it.
type cacheList struct {
	id   uint32
	keys []uint64
}

// parseCacheList returns an empty list for anything but a sound one.
func parseCacheList(list []byte) cacheList {
	if len(list) < listHeaderSize || list[0] != listVersion {
		return cacheList{}
	}
	n := int(binary.LittleEndian.Uint16(list[1:]))
	if n == 0 || n > maxListed || len(list) != listSize(n) {
		return cacheList{}
	}
	checks, buckets := list[listHeaderSize:], list[listHeaderSize+n*checkSize:]
	keys := make([]uint64, 0, n)
	for bit := range 8 * len(buckets) {
		if buckets[bit/8]>>(bit%8)&1 == 0 {
			continue
		}
		i := len(keys)
		if i == n || bit-i >= n {
			return cacheList{}
		}
		check := checks[i*checkSize:]
		keys = append(keys, uint64(bit-i)<<checkBits|uint64(check[0])|uint64(check[1])<<8|uint64(check[2])<<16)
	}
	if len(keys) != n || !slices.IsSorted(keys) {
		return cacheList{}
	}
	return cacheList{id: listID(list), keys: keys}
}

// find returns a block's place in a list that is not empty.
func (l *cacheList) find(digest uint64) (place int, listed bool) {
	return slices.BinarySearch(l.keys, listKey(digest, len(l.keys)))
}
