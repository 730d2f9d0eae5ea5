// Package air is one home network in ns-3: an access point, its stations, and at most one
// member on a cable. Time is virtual, and nothing touches a real network.
package air

/*
#include "ns3/air.h"

static bool air_open(const air_calls *air, air_layout layout) { return air->open(layout); }
static void air_send(const air_calls *air, int from, int to, const uint8_t *data, int size) { air->send(from, to, data, size); }
static air_arrival air_advance(const air_calls *air, int64_t until) { return air->advance(until); }
static void air_block(const air_calls *air, int64_t duration) { air->block(duration); }
static air_usage air_get_usage(const air_calls *air) { return air->usage(); }
*/
import "C"

import (
	"embed"
	"errors"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/native"
)

//go:embed ns3
var tree embed.FS

// Library is the part that is written against ns-3.
func Library() (native.Library, error) {
	sources, err := native.ReadSources(tree)
	return native.Library{
		Name: "air", Sources: sources, Compiler: "g++",
		Flags: []string{"-std=c++17", "-O1", "-lns3-wifi", "-lns3-propagation", "-lns3-mobility", "-lns3-network", "-lns3-core"},
		Needs: native.Package{Name: "libns3-dev", Header: "ns3/wifi-module.h"},
	}, err
}

// Air is the running network. Only the goroutine that opened it may use it.
type Air struct {
	calls  *C.air_calls
	now    time.Duration
	agenda agenda
	// Receive is given each datagram that arrives, which is valid during the call.
	Receive func(from, to int, datagram []byte)
}

// Usage counts from the start.
type Usage struct {
	// Used is the time taken by transmissions and by the waits that they require.
	Used time.Duration `json:"usedNs"`
	// Frames are those that carry data, retries included, whether alone or aggregated.
	Frames int64 `json:"frames"`
}

// Since is what was used after the earlier reading.
func (u Usage) Since(earlier Usage) Usage {
	return Usage{u.Used - earlier.Used, u.Frames - earlier.Frames}
}

var opened atomic.Bool

// Open builds the network and lets its stations associate. ns-3 has one simulation for each process.
func Open(network Network, seed uint64) (*Air, error) {
	if opened.Swap(true) {
		return nil, errors.New("this process has had its simulation")
	}
	runtime.LockOSThread() // ns-3 takes calls from one thread
	library, err := Library()
	if err != nil {
		return nil, err
	}
	calls, err := library.Load("air")
	if err != nil {
		return nil, err
	}
	members := make([]C.air_attachment, network.Members)
	for i := range members {
		members[i] = attachment(network.Radio(i))
		if network.IsWired(i) {
			members[i] = C.AIR_CABLE
		}
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&members[0])
	a := &Air{calls: (*C.air_calls)(calls)}
	layout := C.air_layout{
		access_point: attachment(network.Standard), members: &members[0], count: C.int(len(members)),
		seed: C.uint64_t(seed), decode_all: C.bool(network.DecodeAll),
	}
	if !C.air_open(a.calls, layout) {
		return nil, errors.New("a station did not associate, or agree on block acks")
	}
	return a, nil
}

func attachment(s Standard) C.air_attachment {
	return map[Standard]C.air_attachment{G: C.AIR_G, N: C.AIR_N, Mixed: C.AIR_N, AC: C.AIR_AC}[s]
}

// Now is the virtual time.
func (a *Air) Now() time.Duration { return a.now }

// At has run called at the given time, or next if that has passed.
func (a *Air) At(at time.Duration, run func()) { a.agenda.add(max(at, a.now), run) }

// Every has run called from now on, at each time that is phase past a multiple of interval.
func (a *Air) Every(phase, interval time.Duration, run func()) {
	var again func()
	again = func() {
		run()
		a.At(a.now+interval, again)
	}
	a.At(a.now+(phase-a.now%interval+interval)%interval, again)
}

// Send hands a UDP payload to a member's network device.
func (a *Air) Send(from, to int, datagram []byte) {
	C.air_send(a.calls, C.int(from), C.int(to), (*C.uint8_t)(unsafe.SliceData(datagram)), C.int(len(datagram)))
}

// Block starts an outage: no radio gets the channel for so long.
func (a *Air) Block(d time.Duration) { C.air_block(a.calls, C.int64_t(d)) }

// Usage reads the meter.
func (a *Air) Usage() Usage {
	u := C.air_get_usage(a.calls)
	return Usage{Used: time.Duration(u.used), Frames: int64(u.frames)}
}

// Run lets d pass. What is due at its very end waits for the next call.
func (a *Air) Run(d time.Duration) {
	for end := a.now + d; a.now < end; {
		arrival := C.air_advance(a.calls, C.int64_t(a.agenda.firstBefore(end)))
		a.now = time.Duration(arrival.at)
		switch {
		case arrival.data != nil:
			a.Receive(int(arrival.from), int(arrival.to), unsafe.Slice((*byte)(arrival.data), arrival.size))
		case a.now < end:
			a.agenda.take()()
		}
	}
}
