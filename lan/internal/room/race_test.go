//go:build race

package room

// A room runs on one goroutine, so the race detector only slows its tests down.
const defaultHistories = 10
