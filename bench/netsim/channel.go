package netsim

import "time"

// Radio describes a Wi-Fi channel, on which it is frames that count more than bytes.
type Radio struct {
	// FrameTime is what each frame costs however short it is: the wait for a free
	// channel, the preamble and the acknowledgement.
	FrameTime time.Duration
	// Bandwidth is the rate of its bytes, HeaderBytes included.
	Bandwidth BitRate
	// Queue is the longest wait for the channel: a datagram that would wait longer is dropped.
	Queue time.Duration
}

// Radio80211g is an 802.11g network at 54 Mbit/s.
func Radio80211g() Radio {
	return Radio{FrameTime: 142 * time.Microsecond, Bandwidth: 54_000_000, Queue: 500 * time.Millisecond}
}

// Channel is one radio channel that all senders share, first come, first served. It has
// no collisions and no clock, and is not safe for concurrent use.
type Channel struct {
	radio  Radio
	freeAt time.Duration
	busy   time.Duration
}

// NewChannel returns an idle channel.
func NewChannel(radio Radio) *Channel { return &Channel{radio: radio} }

// Send says when a datagram with size bytes of payload has crossed the air, unless the queue is
// full. Between two stations it crosses twice, to the access point and from it. To or
// from a cable it crosses once, and between cables not at all.
func (c *Channel) Send(now time.Duration, size, crossings int) (arrival time.Duration, ok bool) {
	start := max(now, c.freeAt)
	switch {
	case crossings == 0:
		return now, true
	case start-now > c.radio.Queue:
		return 0, false
	}
	bits := int64(size+HeaderBytes) * 8
	cost := time.Duration(crossings) * (c.radio.FrameTime + time.Duration(bits*int64(time.Second)/int64(c.radio.Bandwidth)))
	c.freeAt, c.busy = start+cost, c.busy+cost
	return c.freeAt, true
}

// Outage makes the channel carry nothing for d, after what is waiting already. Later datagrams wait for it.
func (c *Channel) Outage(now, d time.Duration) { c.freeAt = max(now, c.freeAt) + d }

// Busy is the time that frames have taken so far.
func (c *Channel) Busy() time.Duration { return c.busy }
