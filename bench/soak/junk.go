package main

import (
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/isle-lan/isle-lan/protocol"
)

const (
	junkSockets = 16
	// recorded datagrams reach back several seconds, past a link's window for repeats.
	recorded = 1024
)

// junk sends bad datagrams to one member of this process.
type junk struct {
	target      net.Addr
	sockets     []*net.UDPConn
	random      *rand.Rand
	own, others recording
	read        atomic.Int64 // by the target
}

func newJunk(target, neighbour *member, random *rand.Rand) (*junk, error) {
	j := &junk{target: target.socket.LocalAddr(), random: random}
	for range junkSockets {
		conn, err := listenOnLoopback()
		if err != nil {
			j.close()
			return nil, err
		}
		j.sockets = append(j.sockets, conn)
	}
	neighbour.socket.watch(func(datagram []byte, _ int) { j.others.add(datagram) })
	target.socket.watch(func(datagram []byte, from int) {
		if slices.ContainsFunc(j.sockets, func(c *net.UDPConn) bool { return portOf(c.LocalAddr()) == from }) {
			j.read.Add(1)
		} else {
			j.own.add(datagram)
		}
	})
	return j, nil
}

func (j *junk) send(count int) error {
	for range count {
		if _, err := j.sockets[j.random.IntN(junkSockets)].WriteTo(j.next(), j.target); err != nil {
			return err
		}
	}
	return nil
}

func (j *junk) next() []byte {
	const kinds, signalKinds = 5, 8
	switch j.random.IntN(kinds) {
	case 0: // of any size, oversized too
		return appendNoise(nil, j.random, j.random.IntN(1500))
	case 1: // behind the header of a signal, of this version or the next
		header := []byte{'I', 'S', 'L', byte(protocol.Version + j.random.IntN(2)), byte(j.random.IntN(signalKinds))}
		return appendNoise(header, j.random, j.random.IntN(300))
	case 2:
		whole := j.own.pick(j.random)
		return whole[:j.random.IntN(max(1, len(whole)))]
	case 3:
		return j.own.pick(j.random)
	default:
		return j.others.pick(j.random)
	}
}

func (j *junk) close() {
	for _, conn := range j.sockets {
		_ = conn.Close() // nothing is pending
	}
}

// recording keeps the last datagrams that a member has read.
type recording struct {
	mu        sync.Mutex
	datagrams [recorded][]byte
	count     int
}

func (r *recording) add(datagram []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.datagrams[r.count%recorded] = slices.Clone(datagram)
	r.count++
}

func (r *recording) pick(random *rand.Rand) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.datagrams[random.IntN(max(1, min(r.count, recorded)))]
}
