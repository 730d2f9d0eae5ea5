package netsim

import (
	"net"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestMachinesOnASharedChannelWaitForEachOtherAndForAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms = time.Millisecond
		n := NewNetwork(Impairment{Delay: ms}, 1)
		n.Share(Radio{FrameTime: ms, Bandwidth: 8_000_000, Queue: 100 * ms})
		listen := func(addr string) net.PacketConn {
			conn, err := n.Listen(netip.MustParseAddrPort(addr))
			if err != nil {
				t.Fatal(err)
			}
			return conn
		}
		sink, neighbour, a, b := listen("10.0.0.1:1"), listen("10.0.0.1:2"), listen("10.0.0.2:1"), listen("10.0.0.3:1")
		expect := func(senders []net.PacketConn, want ...time.Duration) {
			t.Helper()
			start, payload := time.Now(), make([]byte, 1000-HeaderBytes) // 2 ms for each crossing
			for _, conn := range senders {
				if _, err := conn.WriteTo(payload, sink.LocalAddr()); err != nil {
					t.Fatal(err)
				}
			}
			_ = sink.SetReadDeadline(start.Add(time.Second))
			var got []time.Duration
			for _, _, err := sink.ReadFrom(payload); err == nil; _, _, err = sink.ReadFrom(payload) {
				got = append(got, time.Since(start))
			}
			if !slices.Equal(got, want) {
				t.Errorf("datagrams came after %v, want %v", got, want)
			}
		}
		expect([]net.PacketConn{a, b, neighbour}, ms, 5*ms, 9*ms)
		n.Outage(98 * ms)
		expect([]net.PacketConn{a, b}, 103*ms)
		if busy, overflowed := n.AirUsed(); busy != 12*ms || overflowed != 1 {
			t.Errorf("busy for %v, and %d overflowed", busy, overflowed)
		}
	})
}
