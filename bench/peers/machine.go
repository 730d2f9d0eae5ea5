package main

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// procField is what follows label on the first line of a file that starts with it.
func procField(path, label string) string {
	text, _ := os.ReadFile(path) // a missing file has no such line
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, label); ok {
			return strings.Trim(rest, ": \t\n")
		}
	}
	return ""
}

// cpuTime reads the CPU clock of this process or of this thread.
func cpuTime(clock int32) time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(clock, &t) // both clocks always exist
	return time.Duration(t.Nano())
}

// watchMachine returns a function that says, in percent, how busy all cores
// have been since, with this program or any other.
func watchMachine() (busy func() figure) {
	read := func() (idle, total float64) {
		const idleField, waitField, fieldsWithoutGuests = 3, 4, 8
		for i, field := range strings.Fields(procField("/proc/stat", "cpu ")) {
			ticks, _ := strconv.ParseFloat(field, 64)
			if i == idleField || i == waitField {
				idle += ticks
			}
			if i < fieldsWithoutGuests {
				total += ticks
			}
		}
		return idle, total
	}
	idleBefore, totalBefore := read()
	return func() figure {
		idle, total := read()
		return figure(100 * (1 - (idle-idleBefore)/max(total-totalBefore, 1)))
	}
}
