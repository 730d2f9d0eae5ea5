package netsim

import (
	"testing"
	"time"
)

func TestAChannelChargesEachFrameAndQueuesAllSenders(t *testing.T) {
	const frame, size = time.Millisecond, 1000 - HeaderBytes // whose bytes take as long again
	c := NewChannel(Radio{FrameTime: frame, Bandwidth: 8_000_000, Queue: 100 * time.Millisecond})
	expect := func(now time.Duration, crossings int, want time.Duration) {
		t.Helper()
		if got, ok := c.Send(now, size, crossings); got != want || ok != (want != 0) {
			t.Errorf("sent at %v, it arrives at %v (%t), not %v", now, got, ok, want)
		}
	}
	expect(0, 2, 4*frame)
	expect(frame, 1, 6*frame)
	expect(frame, 0, frame)
	c.Outage(10*frame, 150*frame)
	expect(20*frame, 1, 0)
	expect(70*frame, 1, 162*frame)
	if c.Busy() != 8*frame {
		t.Errorf("busy for %v", c.Busy())
	}
}
