package netsim

import (
	"fmt"
	"math"
	"time"
)

// BitRate is a speed in bits a second.
type BitRate int64

// HeaderBytes is what IPv4 and UDP add to every datagram.
const HeaderBytes = 28

const (
	defaultQueue = 100 * time.Millisecond
	// maxWait keeps sums of waits far from overflow.
	maxWait = time.Hour
)

// Impairment describes one direction of a link. The zero value is a perfect link.
type Impairment struct {
	// Loss is the long-run share of datagrams dropped, from 0 to 1.
	Loss float64
	// Burst is the mean length of a run of losses, in datagrams. Up to 1, losses
	// are independent. Runs grow longer where Loss could not be met otherwise.
	Burst float64
	// Delay is the time that a datagram travels.
	Delay time.Duration
	// Jitter moves Delay up or down by up to this much, uniformly, but not below
	// zero. As on a real link, a late datagram holds up those behind it.
	Jitter time.Duration
	// Reorder is the share of datagrams held back for a further 1 to 100 ms,
	// while later ones pass. Nothing else changes the order.
	Reorder float64
	// Duplicate is the share of delivered datagrams that arrive twice.
	Duplicate float64
	// Bandwidth limits the rate, HeaderBytes included. Zero is unlimited.
	Bandwidth BitRate
	// Queue is the longest wait for Bandwidth: a datagram that would wait longer
	// is dropped. Zero means 100 ms.
	Queue time.Duration
}

// Check names the first field that is out of range. Nothing else in this
// package calls it, so check values that come from a user.
func (imp Impairment) Check() error {
	for _, share := range []struct {
		name  string
		value float64
	}{{"loss", imp.Loss}, {"reorder", imp.Reorder}, {"duplicate", imp.Duplicate}} {
		if math.IsNaN(share.value) || share.value < 0 || share.value > 1 {
			return fmt.Errorf("%s is %v: use a share from 0 to 1", share.name, share.value)
		}
	}
	for _, wait := range []struct {
		name  string
		value time.Duration
	}{{"delay", imp.Delay}, {"jitter", imp.Jitter}, {"queue", imp.Queue}} {
		if wait.value < 0 || wait.value > maxWait {
			return fmt.Errorf("%s is %v: use a duration from 0 to 1h", wait.name, wait.value)
		}
	}
	if math.IsNaN(imp.Burst) || math.IsInf(imp.Burst, 0) || imp.Burst < 0 {
		return fmt.Errorf("burst is %v: use a mean number of datagrams, or 0 for independent losses", imp.Burst)
	}
	if imp.Bandwidth < 0 {
		return fmt.Errorf("bandwidth is %d: use bits a second, or 0 for no limit", imp.Bandwidth)
	}
	return nil
}
