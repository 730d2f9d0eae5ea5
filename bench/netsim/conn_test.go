package netsim_test

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
)

var perfect netsim.Impairment

func TestWrapDelaysOnRealSockets(t *testing.T) {
	var sockets [2]net.PacketConn
	for i := range sockets {
		socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
		must(t, err)
		t.Cleanup(func() { socket.Close() })
		sockets[i] = socket
	}
	start := time.Now()
	send(t, netsim.Wrap(sockets[0], netsim.Impairment{Delay: 20 * ms}, 1), sockets[1], upTo(5)...)
	must(t, sockets[1].SetReadDeadline(start.Add(time.Minute)))
	buffer := make([]byte, 20)
	for want := range 5 {
		n, _, err := sockets[1].ReadFrom(buffer)
		must(t, err)
		if took := time.Since(start); string(buffer[:n]) != strconv.Itoa(want) || took < 20*ms {
			t.Errorf("read %q after %v, want %d after at least 20ms", buffer[:n], took, want)
		}
	}
}

// sink counts what is written to it, and fails with err.
type sink struct {
	net.PacketConn
	writes int
	err    error
}

func (s *sink) WriteTo(payload []byte, _ net.Addr) (int, error) {
	s.writes++
	return len(payload), s.err
}

func TestAnUndelayedWriteIsSynchronousAndDoesNotAllocate(t *testing.T) {
	socket, to, payload := new(sink), net.UDPAddrFromAddrPort(addrB), make([]byte, 52)
	conn := netsim.Wrap(socket, perfect, 1)
	allocations := testing.AllocsPerRun(99, func() {
		_, err := conn.WriteTo(payload, to)
		must(t, err)
	})
	if allocations != 0 || socket.writes != 100 {
		t.Errorf("got %v allocations and %d writes, want 0 and 100", allocations, socket.writes)
	}
	socket.err = errors.New("no route")
	if _, err := conn.WriteTo(payload, to); !errors.Is(err, socket.err) {
		t.Errorf("got error %v, want the socket's", err)
	}
}

func TestWrapRefusesAnAddressThatIsNotUDP(t *testing.T) {
	for _, addr := range []net.Addr{nil, (*net.UDPAddr)(nil), &net.TCPAddr{}} {
		if _, err := netsim.Wrap(new(sink), perfect, 1).WriteTo(nil, addr); err == nil {
			t.Errorf("wrote to %#v", addr)
		}
	}
}

func TestEachDestinationHasItsOwnLossesWhateverItsPort(t *testing.T) {
	fatesAt := func(ports ...uint16) [][]netsim.Fate {
		fates := make([][]netsim.Fate, len(ports))
		conn := netsim.Wrap(new(sink), netsim.Impairment{Loss: 0.5}, 1)
		conn.Observe(func(_ []byte, to netip.AddrPort, fate netsim.Fate) {
			i := slices.Index(ports, to.Port())
			fates[i] = append(fates[i], fate)
		})
		for range 100 {
			for _, port := range ports {
				_, err := conn.WriteTo(nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(addrB.Addr(), port)))
				must(t, err)
			}
		}
		return fates
	}
	two, three := fatesAt(40001, 40002), fatesAt(51234, 33333, 45678)
	if !slices.Equal(two[0], three[0]) || !slices.Equal(two[1], three[1]) {
		t.Error("other ports, or a further destination, changed the losses")
	}
	if slices.Equal(two[0], two[1]) {
		t.Error("two destinations lost the same datagrams")
	}
}

func TestTheObserverAndStatsTellWhatReallyArrives(t *testing.T) {
	onLAN(t, perfect, func(t *testing.T, _ *netsim.Network, a, b net.PacketConn) {
		conn := netsim.Wrap(a, everything, 1)
		var fates []netsim.Fate
		var wireBytes int64
		conn.Observe(func(payload []byte, _ netip.AddrPort, fate netsim.Fate) {
			fates = append(fates, fate)
			wireBytes += int64(len(payload) + netsim.HeaderBytes)
		})
		send(t, conn, b, upTo(600)...)
		copies, counts := map[int]int{}, map[netsim.Fate]int64{}
		for _, number := range receive(t, b, time.Second) {
			copies[number]++
		}
		for number, fate := range fates {
			counts[fate]++
			if fate.Dropped() != (copies[number] == 0) || (fate == netsim.Duplicated) != (copies[number] == 2) {
				t.Errorf("datagram %d had fate %d, but %d copies arrived", number, fate, copies[number])
			}
		}
		want := netsim.Stats{
			Sent: 600, Bytes: wireBytes,
			Lost: counts[netsim.Lost], Overflowed: counts[netsim.Overflowed], Duplicated: counts[netsim.Duplicated],
		}
		if got := conn.Stats(); got != want || len(counts) != 4 {
			t.Errorf("got %+v, want %+v with every fate present", got, want)
		}
	})
}

func TestDestinationsShareTheSendersBandwidth(t *testing.T) {
	slow := netsim.Impairment{Bandwidth: (1 + netsim.HeaderBytes) * 8} // one digit a second
	slow.Queue = time.Minute
	for _, wrapped := range []bool{true, false} {
		onLAN(t, perfect, func(t *testing.T, network *netsim.Network, a, b net.PacketConn) {
			if wrapped {
				a = netsim.Wrap(a, slow, 1)
			} else {
				network.Set(slow)
			}
			c := listen(t, network, netip.MustParseAddrPort("10.0.0.3:1"))
			send(t, a, b, 1, 2)
			send(t, a, c, 3)
			expect(t, c, 3*time.Second-ms)
			expect(t, c, 2*ms, 3)
		})
	}
}

func TestLiftingTheDelayDoesNotReorder(t *testing.T) {
	onLAN(t, perfect, func(t *testing.T, _ *netsim.Network, a, b net.PacketConn) {
		conn := netsim.Wrap(a, netsim.Impairment{Delay: time.Second}, 1)
		send(t, conn, b, 1)
		conn.Set(perfect)
		send(t, conn, b, 2)
		expect(t, b, time.Minute, 1, 2)
		send(t, conn, b, 3)
		expect(t, b, ms, 3)
	})
}

func TestCloseWaitsUpToASecondForDelayedDatagrams(t *testing.T) {
	for delay, want := range map[time.Duration][]int{0: {1}, 30 * ms: {1}, time.Minute: nil} {
		onLAN(t, perfect, func(t *testing.T, _ *netsim.Network, a, b net.PacketConn) {
			conn, start := netsim.Wrap(a, netsim.Impairment{Delay: delay}, 1), time.Now()
			send(t, conn, b, 1)
			must(t, conn.Close())
			if took := time.Since(start); took != min(delay, time.Second) {
				t.Errorf("with a delay of %v, Close took %v", delay, took)
			}
			_, _, readErr := conn.ReadFrom(nil)
			_, writeErr := conn.WriteTo(nil, b.LocalAddr())
			if !errors.Is(readErr, net.ErrClosed) || !errors.Is(writeErr, net.ErrClosed) {
				t.Errorf("after Close, got errors %v and %v", readErr, writeErr)
			}
			expect(t, b, time.Hour, want...)
		})
	}
}
