package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// releaseTime is how long goroutines and sockets may outlast the last member.
const releaseTime = 10 * time.Second

type resources struct {
	goroutines int
	sockets    int // 0 where there is no /proc
}

func countResources() resources {
	r := resources{goroutines: runtime.NumGoroutine()}
	files, _ := filepath.Glob("/proc/self/fd/*")
	for _, file := range files {
		if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
			r.sockets++
		}
	}
	return r
}

func (before resources) checkReleased(patience time.Duration) error {
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		now := countResources()
		goroutines, sockets := max(0, now.goroutines-before.goroutines), max(0, now.sockets-before.sockets)
		switch {
		case goroutines+sockets == 0 && runtime.GOOS != "linux":
			fmt.Println("no goroutine leaked; sockets are counted only on Linux")
			return nil
		case goroutines+sockets == 0:
			fmt.Println("no goroutine or socket leaked")
			return nil
		case time.Since(start) > patience:
			return fmt.Errorf("%d goroutines and %d sockets leaked", goroutines, sockets)
		}
	}
}

type byteCount uint64

func (b byteCount) String() string { return fmt.Sprintf("%.2f MiB", float64(b)/(1<<20)) }

// heapSamples is the live heap over the run.
type heapSamples []byteCount

func (h *heapSamples) sample() byteCount {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	*h = append(*h, byteCount(stats.HeapAlloc))
	return byteCount(stats.HeapAlloc)
}

// check compares the last quarter of the run with the second. In the first,
// capped tables are still filling.
func (h heapSamples) check() error {
	const slack = 256 << 10
	quarter := len(h) / 4
	if quarter < 3 {
		fmt.Println("memory was not checked: the run is too short")
		return nil
	}
	early, late := h[quarter:2*quarter].median(), h[len(h)-quarter:].median()
	if late > early+early/10+slack {
		return fmt.Errorf("the live heap grew from %v to %v", early, late)
	}
	fmt.Printf("memory is flat: a live heap of %v in the second quarter and %v in the last\n", early, late)
	return nil
}

func (h heapSamples) median() byteCount { return slices.Sorted(slices.Values(h))[len(h)/2] }
