package procmeter

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// tick is the unit of times in /proc, whatever the kernel's own.
const tick = 10 * time.Millisecond

func readTree(root int) (used time.Duration, memoryBytes uint64, ok bool) {
	childrenOf := listedChildren
	if _, err := os.Stat(fmt.Sprintf("/proc/%d/task/%[1]d/children", root)); err != nil {
		childrenOf = scanChildren()
	}
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		process, err := procfs.NewProc(queue[0])
		if err != nil {
			continue
		}
		if stat, err := process.Stat(); err == nil {
			// CUTime and CSTime are those of the children that it has waited for.
			used += tick * (time.Duration(stat.UTime+stat.STime) + time.Duration(stat.CUTime+stat.CSTime))
			memoryBytes, ok = memoryBytes+uint64(stat.ResidentMemory()), true
			queue = append(queue, childrenOf(stat.PID)...)
		}
	}
	return used, memoryBytes, ok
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
	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat.PID)
		}
	}
	return func(pid int) []int { return children[pid] }
}
