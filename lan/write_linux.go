package lan

import (
	"net"
	"net/netip"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/net/ipv4"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// batchWriter sends a state to a whole room in one system call. It never waits
// for buffer space: datagrams for a machine that has gone can hold that for
// seconds, while the kernel looks for it.
type batchWriter struct {
	conn     *ipv4.PacketConn // its batches carry IPv6 addresses too
	addrs    addrCache
	messages []ipv4.Message
	used     int
	zonesAt  time.Time
}

func newUDPWriter(conn *net.UDPConn) writer {
	return &batchWriter{conn: ipv4.NewPacketConn(conn), addrs: addrCache{}}
}

func (w *batchWriter) write(to netip.AddrPort, datagram []byte) (failed int) {
	if w.used == protocol.MaxMembers {
		failed = w.flush()
	}
	if w.used == len(w.messages) {
		w.messages = append(w.messages, ipv4.Message{Buffers: [][]byte{make([]byte, 0, wire.MaxDatagram)}})
	}
	m := &w.messages[w.used]
	m.Buffers[0], m.Addr = append(m.Buffers[0][:0], datagram...), w.addrs.get(to)
	w.used++
	return failed
}

func (w *batchWriter) flush() (failed int) {
	for rest := w.messages[:w.used]; len(rest) > 0; {
		sent, err := w.conn.WriteBatch(rest, syscall.MSG_DONTWAIT)
		if err != nil || sent <= 0 {
			sent = 1 // the first one failed; the others may not
			failed++
			w.refreshZone(rest[0])
		}
		rest = rest[sent:]
	}
	w.used = 0
	return failed
}

// refreshZone mends sending to an interface that was recreated. x/net keeps its
// old index for a minute, unless it meets a zone that is no known name.
func (w *batchWriter) refreshZone(failed ipv4.Message) {
	to, _ := failed.Addr.(*net.UDPAddr)
	if to.Zone == "" || time.Since(w.zonesAt) < time.Second {
		return
	}
	w.zonesAt = time.Now()
	if iface, err := net.InterfaceByName(to.Zone); err == nil {
		failed.Addr = &net.UDPAddr{IP: to.IP, Port: to.Port, Zone: strconv.Itoa(iface.Index)}
		_, _ = w.conn.WriteBatch([]ipv4.Message{failed}, syscall.MSG_DONTWAIT) // it is counted as failed already
	}
}
