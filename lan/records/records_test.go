package records_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/records"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// den is a room in memory and in virtual time.
type den struct {
	*testing.T
	*netsim.Network
	hosts byte
}

type member struct {
	*lan.Session
	*records.Store
	changes atomic.Int64
}

var clean = netsim.Impairment{Delay: time.Millisecond}

func inDen(t *testing.T, imp netsim.Impairment, test func(d *den)) {
	synctest.Test(t, func(t *testing.T) { test(&den{T: t, Network: netsim.NewNetwork(imp, 1)}) })
}

func host(n byte) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, 0, n}), protocol.FirstPort)
}

func (d *den) want(err, want error) {
	d.Helper()
	if !errors.Is(err, want) {
		d.Fatalf("got the error %v, want %v", err, want)
	}
}

func (d *den) session(channels ...lan.Channel) *lan.Session {
	d.hosts++
	conn, err := d.Listen(host(d.hosts))
	d.want(err, nil)
	s, err := lan.Join(d.Context(), "den", lan.Config{Conn: conn, NoDiscovery: true, Peers: []string{host(1).String()}, Channels: channels})
	d.want(err, nil)
	d.Cleanup(func() { _ = s.Close() })
	return s
}

func (d *den) withStore(s *lan.Session) *member {
	store, err := records.New(s)
	d.want(err, nil)
	return &member{Session: s, Store: store}
}

// idle joins a member that does not read its events yet.
func (d *den) idle() *member { return d.withStore(d.session(lan.DefaultChannel, records.Channel)) }

func (d *den) join() *member { return d.idle().reading() }

// reading handles events as they come, until the session ends.
func (m *member) reading() *member {
	go func() {
		for e, err := m.Next(context.Background()); err == nil; e, err = m.Next(context.Background()) {
			m.changes.Add(int64(len(m.Handle(e))))
		}
	}()
	return m
}

func (m *member) frame() {
	for e, ok := m.Poll(); ok; e, ok = m.Poll() {
		m.changes.Add(int64(len(m.Handle(e))))
	}
}

func (m *member) bytesSent() (n uint64) {
	for _, other := range m.Members() {
		n += other.Link.BytesSent
	}
	return n
}

func (d *den) within(limit time.Duration, what string, done func() bool) {
	d.Helper()
	for start := time.Now(); !done(); synctest.Wait() {
		if time.Since(start) > limit {
			d.Fatalf("no %s within %v", what, limit)
		}
		time.Sleep(limit / 100)
	}
}

func (d *den) converge(limit time.Duration, members ...*member) {
	d.Helper()
	d.within(limit, "agreement", func() bool {
		for _, owner := range members {
			want := owner.All(owner.ID())
			for _, reader := range members {
				if !maps.EqualFunc(reader.All(owner.ID()), want, bytes.Equal) {
					return false
				}
			}
		}
		return true
	})
}

// fill sets every key, at full length, to a value that names owner, key and edition.
func (d *den) fill(m *member, edition, size int) {
	for i := range records.MaxKeys {
		value := bytes.Repeat(fmt.Appendf(nil, "%d/%d/%d ", edition, i, m.ID()), size/6+1)[:size]
		d.want(m.Set(longKey(i), value), nil)
	}
}

func longKey(i int) string { return fmt.Sprintf("%0*d", records.MaxKeyBytes, i) }

func TestTenFullMembersConvergeAtThirtyPercentLossWithALateJoiner(t *testing.T) {
	inDen(t, netsim.Impairment{Delay: 2 * time.Millisecond, Jitter: time.Millisecond, Loss: 0.3}, func(d *den) {
		var members []*member
		for range 9 {
			members = append(members, d.join())
		}
		for _, m := range members {
			d.fill(m, 1, records.MaxValueBytes)
		}
		d.converge(30*time.Second, members...)
		late, start := d.join(), time.Now()
		d.fill(late, 1, records.MaxValueBytes)
		for i, m := range members {
			m.Delete(longKey(i))
			d.want(m.Set("instead", []byte{byte(i)}), nil)
		}
		d.converge(30*time.Second, append(members, late)...)
		d.Logf("agreement %v after the late join", time.Since(start))
		for _, m := range members {
			if n := len(late.All(m.ID())); n != records.MaxKeys {
				d.Fatalf("the late joiner holds %d records of a member", n)
			}
		}
	})
}

func TestNewFailsWithoutTheChannelOrTheSession(t *testing.T) {
	inDen(t, clean, func(d *den) {
		_, err := records.New(d.session())
		if d.want(err, lan.ErrChannel); !strings.Contains(err.Error(), "Config.Channels") {
			d.Errorf("%q does not say what to do", err)
		}
		m := d.join()
		d.want(m.Close(), nil)
		d.want(m.Set("k", nil), lan.ErrClosed)
		_, err = records.New(m.Session)
		d.want(err, lan.ErrClosed)
	})
}

func TestPastALimitSetFailsAndChangesNothing(t *testing.T) {
	inDen(t, clean, func(d *den) {
		m := d.join()
		d.fill(m, 1, records.MaxValueBytes)
		before := m.All(m.ID())
		d.want(m.Set(longKey(0)+"0", nil), records.ErrKeyTooLong)
		d.want(m.Set(longKey(0), make([]byte, records.MaxValueBytes+1)), records.ErrValueTooLarge)
		d.want(m.Set("one more", nil), records.ErrTooManyKeys)
		if !maps.EqualFunc(m.All(m.ID()), before, bytes.Equal) {
			d.Fatal("a failed Set changed the records")
		}
	})
}

func TestOneKeyHasAValueForEachOwnerAndNoBufferIsShared(t *testing.T) {
	inDen(t, clean, func(d *den) {
		ann, bob, buf := d.join(), d.join(), []byte("red")
		d.want(ann.Set("team", buf), nil)
		copy(buf, "tan")
		d.want(bob.Set("team", buf), nil)
		d.converge(time.Second, ann, bob)
		got, _ := bob.Get(ann.ID(), "team")
		clear(got)
		anns, _ := bob.Get(ann.ID(), "team")
		if bobs, _ := ann.Get(bob.ID(), "team"); string(anns) != "red" || string(bobs) != "tan" {
			d.Fatalf("Ann is %q and Bob %q", anns, bobs)
		}
	})
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestFastSetsCostLittleAndTheLastArrives(t *testing.T) {
	slow := netsim.Impairment{Delay: time.Millisecond, Bandwidth: 32_000, Queue: time.Second}
	for name, c := range map[string]struct {
		link     netsim.Impairment
		sets     int
		maxBytes uint64
	}{"clean": {clean, 100_000, 150_000}, "slow": {slow, 1_000_000, 30_000}} {
		t.Run(name, func(t *testing.T) {
			inDen(t, clean, func(d *den) {
				ann, bob := d.join(), d.join()
				d.Set(c.link)
				value, heap := make([]byte, 500), liveHeap()
				for i := range c.sets {
					value[0], value[1], value[2] = byte(i), byte(i>>8), byte(i>>16)
					if err := ann.Set("score", value); err != nil {
						d.Fatal(err)
					}
					if i%(c.sets/4000) == 0 { // four seconds in all
						key := fmt.Sprint(i)
						d.want(ann.Set(key, nil), nil)
						ann.Delete(key)
						time.Sleep(time.Millisecond)
					}
				}
				grown := liveHeap() - heap
				d.converge(2*time.Second, ann, bob)
				d.Logf("%d bytes sent, %d changes seen, heap grew by %d", ann.bytesSent(), bob.changes.Load(), grown)
				if ann.bytesSent() > c.maxBytes || grown > 2<<20 {
					d.Fatal("that is too much")
				}
			})
		})
	}
}

func TestAMemberThatStopsReadingStaysInAndSlowsNobody(t *testing.T) {
	inDen(t, clean, func(d *den) {
		ann, bob, loading := d.join(), d.join(), d.idle()
		for edition := range 20 { // 5 MiB, which would overflow its inbox
			d.fill(ann, edition, records.MaxValueBytes)
			d.converge(time.Second, ann, bob)
		}
		d.within(2*time.Second, "last edition", func() bool {
			loading.frame()
			return maps.EqualFunc(loading.All(ann.ID()), ann.All(ann.ID()), bytes.Equal)
		})
		d.want(loading.Err(), nil)
	})
}

func TestALinkThatIsBusyLosesNoUpdate(t *testing.T) {
	inDen(t, clean, func(d *den) {
		ann, bob := d.join(), d.join()
		time.Sleep(time.Second)
		d.Cut(host(1).Addr(), host(2).Addr())
		var err error
		for i := 0; err == nil && i < 1000; i++ {
			err = ann.Send(lan.ToAll, lan.DefaultChannel, make([]byte, 32<<10))
		}
		d.want(err, lan.ErrBusy)
		d.want(ann.Set("ready", nil), nil)
		time.Sleep(time.Second)
		d.Heal()
		d.converge(2*time.Second, ann, bob)
	})
}

func TestRecordsGoWithALeaverAndComeBackWithIt(t *testing.T) {
	inDen(t, clean, func(d *den) {
		ann, bob := d.join(), d.join()
		gone := func() bool { return len(ann.All(bob.ID())) == 0 }
		d.fill(ann, 1, 10)
		d.fill(bob, 1, 10)
		d.converge(time.Second, ann, bob)
		d.Cut(host(2).Addr(), host(1).Addr())
		d.within(10*time.Second, "time-out", gone)
		bob.Delete(longKey(0))
		d.Heal()
		d.converge(10*time.Second, ann, bob)
		d.want(bob.Close(), nil)
		d.within(time.Second, "leave", gone)
		if got, want := ann.changes.Load(), int64(2*records.MaxKeys+2*(records.MaxKeys-1)); got != want {
			d.Fatalf("Ann was told of %d changes, want %d", got, want)
		}
	})
}

func TestAStoreMadeAfterEventsWereReadCatchesUp(t *testing.T) {
	inDen(t, clean, func(d *den) {
		ann, session := d.join(), d.session(records.Channel)
		d.fill(ann, 1, 10)
		time.Sleep(time.Second)
		if n := messages(session); n != 1 {
			d.Fatalf("a member without a store got %d messages, want only the opening", n)
		}
		bob := d.withStore(session).reading()
		d.fill(bob, 1, 10)
		d.converge(time.Second, ann, bob)
	})
}

func TestALateStoreReachesAMemberThatHasNoRecords(t *testing.T) {
	inDen(t, clean, func(d *den) {
		ann, session := d.join(), d.session(records.Channel)
		time.Sleep(time.Second)
		messages(session) // Ann's opening is lost to the store
		bob := d.withStore(session).reading()
		d.want(bob.Set("ready", nil), nil)
		d.converge(time.Second, ann, bob)
	})
}

func messages(s *lan.Session) (n int) {
	for e, ok := s.Poll(); ok; e, ok = s.Poll() {
		if e.Kind == lan.Message {
			n++
		}
	}
	return n
}

func TestMembersAndGamesWithoutTheChannelGetNothing(t *testing.T) {
	inDen(t, clean, func(d *den) {
		const gameChannel = 240
		ann, plain, game, bob := d.join(), d.session(), d.session(gameChannel), d.join()
		d.fill(ann, 1, records.MaxValueBytes)
		d.converge(time.Second, ann, bob)
		for _, s := range []*lan.Session{plain, game} {
			if n, got := messages(s), s.Members()[0].Link.BytesReceived; n > 0 || got > 4096 {
				d.Errorf("%d messages and %d bytes came", n, got)
			}
		}
	})
}
