package netsim_test

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
)

var (
	addrA = netip.MustParseAddrPort("10.0.0.1:19970")
	addrB = netip.MustParseAddrPort("10.0.0.2:19970")
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t *testing.T, network *netsim.Network, addr netip.AddrPort) net.PacketConn {
	t.Helper()
	conn, err := network.Listen(addr)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// onLAN runs test in virtual time, with sockets at addrA and addrB.
func onLAN(t *testing.T, imp netsim.Impairment, test func(t *testing.T, network *netsim.Network, a, b net.PacketConn)) {
	synctest.Test(t, func(t *testing.T) {
		network := netsim.NewNetwork(imp, 1)
		test(t, network, listen(t, network, addrA), listen(t, network, addrB))
	})
}

// send writes each number from one buffer, which shows up a conn that keeps it.
func send(t *testing.T, from, to net.PacketConn, numbers ...int) {
	t.Helper()
	buffer := make([]byte, 0, 20)
	for _, number := range numbers {
		payload := strconv.AppendInt(buffer, int64(number), 10)
		if n, err := from.WriteTo(payload, to.LocalAddr()); err != nil || n != len(payload) {
			t.Fatalf("wrote %d of %d bytes, error %v", n, len(payload), err)
		}
	}
}

func upTo(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// receive returns the numbers that arrive within wait.
func receive(t *testing.T, conn net.PacketConn, wait time.Duration) (numbers []int) {
	t.Helper()
	must(t, conn.SetReadDeadline(time.Now().Add(wait)))
	for buffer := make([]byte, 20); ; {
		n, _, err := conn.ReadFrom(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return numbers
		}
		must(t, err)
		number, err := strconv.Atoi(string(buffer[:n]))
		must(t, err)
		numbers = append(numbers, number)
	}
}

func expect(t *testing.T, conn net.PacketConn, wait time.Duration, want ...int) {
	t.Helper()
	if got := receive(t, conn, wait); !slices.Equal(got, want) {
		t.Errorf("%v received %v, want %v", conn.LocalAddr(), got, want)
	}
}

func TestADatagramArrivesAfterTheDelayFromItsSender(t *testing.T) {
	onLAN(t, netsim.Impairment{Delay: 7 * ms}, func(t *testing.T, _ *netsim.Network, a, b net.PacketConn) {
		start := time.Now()
		send(t, a, b, 12345)
		short := make([]byte, 3)
		n, from, err := b.ReadFrom(short)
		must(t, err)
		if took := time.Since(start); took != 7*ms || string(short[:n]) != "123" || from.(*net.UDPAddr).AddrPort() != addrA {
			t.Errorf("read %q from %v after %v", short[:n], from, took)
		}
	})
}

func TestTheNetworkKeepsOrderUnderJitter(t *testing.T) {
	onLAN(t, netsim.Impairment{Jitter: 3 * ms}, func(t *testing.T, _ *netsim.Network, a, b net.PacketConn) {
		for i := range 500 {
			send(t, a, b, i)
			time.Sleep(ms)
		}
		expect(t, b, time.Second, upTo(500)...)
	})
}

func TestANetworkRepeatsItsHistoryWhateverOtherPathsCarry(t *testing.T) {
	history := func(replies int) (got []int) {
		onLAN(t, everything, func(t *testing.T, _ *netsim.Network, a, b net.PacketConn) {
			send(t, b, a, upTo(replies)...)
			send(t, a, b, upTo(200)...)
			got = receive(t, b, time.Second)
			if slices.Equal(got, receive(t, a, time.Second)) {
				t.Error("both directions had the same history")
			}
		})
		return got
	}
	if quiet, busy := history(0), history(200); !slices.Equal(quiet, busy) || slices.IsSorted(quiet) {
		t.Errorf("want the same, reordered history twice, got\n%v\n%v", quiet, busy)
	}
}

func TestACutStopsOneDirectionUntilHealed(t *testing.T) {
	onLAN(t, netsim.Impairment{Delay: ms}, func(t *testing.T, network *netsim.Network, a, b net.PacketConn) {
		send(t, a, b, 1)
		network.Cut(addrA.Addr(), addrB.Addr())
		send(t, b, a, 2)
		expect(t, a, time.Second, 2)
		send(t, a, b, 3)
		network.Heal()
		send(t, a, b, 4)
		expect(t, b, time.Second, 4)
	})
}

func TestNetworkSetReachesOldAndNewPaths(t *testing.T) {
	onLAN(t, netsim.Impairment{Loss: 1}, func(t *testing.T, network *netsim.Network, a, b net.PacketConn) {
		send(t, a, b, 1)
		network.Set(netsim.Impairment{Duplicate: 1})
		send(t, a, b, 2)
		send(t, b, a, 3)
		expect(t, b, ms, 2, 2)
		expect(t, a, ms, 3, 3)
	})
}

func TestAFullSocketDropsTheNewestDatagrams(t *testing.T) {
	onLAN(t, netsim.Impairment{}, func(t *testing.T, _ *netsim.Network, a, b net.PacketConn) {
		send(t, a, b, upTo(1100)...)
		expect(t, b, ms, upTo(1024)...)
	})
}

func TestAWaitingReadFollowsItsDeadline(t *testing.T) {
	onLAN(t, netsim.Impairment{}, func(t *testing.T, _ *netsim.Network, a, b net.PacketConn) {
		start := time.Now()
		must(t, a.SetDeadline(start.Add(2*ms)))
		time.AfterFunc(ms, func() { _ = a.SetReadDeadline(time.Time{}) })
		time.AfterFunc(3*ms, func() { _ = a.SetReadDeadline(start.Add(5 * ms)) })
		_, _, err := a.ReadFrom(nil)
		if netErr, ok := errors.AsType[net.Error](err); !ok || !netErr.Timeout() || time.Since(start) != 5*ms {
			t.Errorf("got error %v after %v, want a time-out after 5ms", err, time.Since(start))
		}
		if _, err := a.WriteTo(nil, b.LocalAddr()); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("a late write gave error %v", err)
		}
	})
}

func TestCloseEndsEveryCallButNotWhatWasSent(t *testing.T) {
	onLAN(t, netsim.Impairment{Delay: time.Second}, func(t *testing.T, network *netsim.Network, a, b net.PacketConn) {
		send(t, a, b, 1)
		time.AfterFunc(ms, func() { a.Close() })
		_, _, readErr := a.ReadFrom(nil)
		_, writeErr := a.WriteTo(nil, b.LocalAddr())
		successor := listen(t, network, addrA)
		for _, err := range []error{readErr, writeErr, a.SetWriteDeadline(time.Time{}), a.Close()} {
			if !errors.Is(err, net.ErrClosed) {
				t.Errorf("got error %v, want net.ErrClosed", err)
			}
		}
		expect(t, b, time.Minute, 1)
		send(t, b, successor, 2)
		expect(t, successor, time.Minute, 2)
		send(t, b, successor, 3) // still on its way: the bubble fails if that holds a goroutine
	})
}

func TestListenPicksFreePortsAndRefusesUnusableAddresses(t *testing.T) {
	onLAN(t, netsim.Impairment{}, func(t *testing.T, network *netsim.Network, a, _ net.PacketConn) {
		mapped := netip.MustParseAddrPort("[::ffff:10.0.0.1]:19970")
		for _, addr := range []netip.AddrPort{addrA, mapped, netip.MustParseAddrPort("0.0.0.0:1"), {}} {
			if _, err := network.Listen(addr); err == nil {
				t.Errorf("listened on %v", addr)
			}
		}
		anyPort := netip.AddrPortFrom(addrA.Addr(), 0)
		first, second := listen(t, network, anyPort), listen(t, network, anyPort)
		send(t, first, second, 1)
		_, err := first.WriteTo([]byte("2"), net.UDPAddrFromAddrPort(mapped))
		must(t, err)
		expect(t, first, ms)
		expect(t, second, ms, 1)
		expect(t, a, ms, 2)
	})
}
