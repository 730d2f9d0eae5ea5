package main

import (
	"errors"
	"net"
	"net/netip"
	"sync/atomic"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/bench/peers/internal/transport"
)

// relay stands between the two ends of one UDP link, whatever they speak. Each
// direction has its own impairment. It starts as a perfect link.
type relay struct {
	front, back *netsim.Conn // the dialling end talks to front, and the listening end to back
	trace       *resendTrace // of isle-lan only
}

func newRelay(seed uint64) (*relay, error) {
	front, err := transport.ListenUDP()
	if err != nil {
		return nil, err
	}
	back, err := transport.ListenUDP()
	if err != nil {
		return nil, errors.Join(err, front.Close())
	}
	return &relay{front: netsim.Wrap(front, netsim.Impairment{}, 2*seed), back: netsim.Wrap(back, netsim.Impairment{}, 2*seed+1)}, nil
}

// route starts to relay, and returns the address to dial in place of listener.
func (r *relay) route(listener netip.AddrPort) netip.AddrPort {
	var dialler atomic.Pointer[net.UDPAddr]
	onward := net.UDPAddrFromAddrPort(listener)
	go forward(r.front, r.back, func(from *net.UDPAddr) *net.UDPAddr {
		dialler.Store(from)
		return onward
	})
	go forward(r.back, r.front, func(*net.UDPAddr) *net.UDPAddr { return dialler.Load() })
	return r.front.LocalAddr().(*net.UDPAddr).AddrPort()
}

func forward(in, out *netsim.Conn, next func(from *net.UDPAddr) *net.UDPAddr) {
	buf := make([]byte, mtu)
	for {
		n, from, err := in.ReadFrom(buf)
		if err != nil {
			return
		}
		_, _ = out.WriteTo(buf[:n], next(from.(*net.UDPAddr))) // it fails only once closed
	}
}

func (r *relay) set(imp netsim.Impairment) {
	r.front.Set(imp)
	r.back.Set(imp)
}

func (r *relay) startTrace() {
	r.trace = new(resendTrace)
	r.front.Observe(r.trace.observer(0))
	r.back.Observe(r.trace.observer(1))
}

func (r *relay) addTo(t *traffic) {
	for _, s := range []netsim.Stats{r.front.Stats(), r.back.Stats()} {
		t.packets += s.Sent
		t.bytes += s.Bytes
		t.dropped += s.Lost + s.Overflowed
	}
}

func (r *relay) close() { _, _ = r.front.Close(), r.back.Close() }
