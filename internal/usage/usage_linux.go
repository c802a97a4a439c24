package usage

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// tick is the unit of times in /proc, whatever the kernel's own.
const tick = 10 * time.Millisecond

// These are the numbers that proc(5) gives to the fields of a stat file.
const (
	stateField             = 3
	parentField            = 4
	userField, systemField = 14, 15
	// The times of the children that it has waited for.
	childUserField, childSystemField = 16, 17
	residentField                    = 24
)

type process struct {
	parent      int
	used        time.Duration
	memoryBytes uint64
}

func readTree(root int) (used time.Duration, memoryBytes uint64, ok bool) {
	childrenOf := listedChildren
	if _, err := os.Stat(fmt.Sprintf("/proc/%d/task/%[1]d/children", root)); err != nil {
		childrenOf = scanChildren()
	}
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		if p, found := readProcess(queue[0]); found {
			used, memoryBytes, ok = used+p.used, memoryBytes+p.memoryBytes, true
			queue = append(queue, childrenOf(queue[0])...)
		}
	}
	return used, memoryBytes, ok
}

func readProcess(pid int) (process, bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The name before the state may hold spaces and brackets.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) <= residentField-stateField {
		return process{}, false
	}
	field := func(number int) int64 {
		value, _ := strconv.ParseInt(fields[number-stateField], 10, 64)
		return value
	}
	return process{
		parent:      int(field(parentField)),
		used:        tick * time.Duration(field(userField)+field(systemField)+field(childUserField)+field(childSystemField)),
		memoryBytes: uint64(field(residentField)) * uint64(os.Getpagesize()),
	}, true
}

func listedChildren(pid int) (children []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			if child, err := strconv.Atoi(word); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

// scanChildren reads every process, for a kernel that lists no children.
func scanChildren() func(pid int) []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, found := readProcess(pid); found {
				children[p.parent] = append(children[p.parent], pid)
			}
		}
	}
	return func(pid int) []int { return children[pid] }
}
