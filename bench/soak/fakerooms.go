package main

import (
	"fmt"
	"net"

	"github.com/miekg/dns"
	"golang.org/x/net/ipv4"

	"github.com/isle-lan/isle-lan/protocol"
)

// fromOtherPort is the DNS id of a response that is not from port 5353.
const fromOtherPort = 0x4950

// fakeRooms advertises rooms that do not exist, on loopback. Their members all
// have the port of its own socket, which never answers.
type fakeRooms struct {
	conn   *net.UDPConn
	played string
	count  int
}

func newFakeRooms(r *room) (*fakeRooms, error) {
	conn, err := listenOnLoopback()
	if err != nil {
		return nil, err
	}
	f := &fakeRooms{conn: conn, played: r.name}
	if err := ipv4.NewPacketConn(conn).SetMulticastInterface(r.loopback); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// advertiseUpTo also gives the room that is playing a made-up member with every tenth room.
func (f *fakeRooms) advertiseUpTo(count int) error {
	for ; f.count < count; f.count++ {
		id := protocol.MemberID(2*f.count + 1)
		err := f.advertise(id, fmt.Sprint("room ", f.count))
		if err == nil && f.count%10 == 0 {
			err = f.advertise(id+1, f.played)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fakeRooms) advertise(id protocol.MemberID, room string) error {
	const service = "_isle._udp.local."
	instance, machine := fmt.Sprintf("%08x.%s", uint32(id), service), fmt.Sprintf("isle-%08x.local.", uint32(id))
	header := func(name string, kind uint16) dns.RR_Header {
		return dns.RR_Header{Name: name, Rrtype: kind, Class: dns.ClassINET, Ttl: 10}
	}
	self := f.conn.LocalAddr().(*net.UDPAddr)
	response := dns.Msg{MsgHdr: dns.MsgHdr{Id: fromOtherPort, Response: true, Authoritative: true}, Answer: []dns.RR{
		&dns.PTR{Hdr: header(service, dns.TypePTR), Ptr: instance},
		&dns.SRV{Hdr: header(instance, dns.TypeSRV), Port: uint16(self.Port), Target: machine},
		&dns.A{Hdr: header(machine, dns.TypeA), A: self.IP},
		&dns.TXT{Hdr: header(instance, dns.TypeTXT), Txt: []string{
			fmt.Sprint("v=", protocol.Version), fmt.Sprint("id=", uint32(id)), "room=" + room, "max=16",
		}},
	}}
	packet, err := response.Pack()
	if err == nil {
		_, err = f.conn.WriteTo(packet, &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353})
	}
	return err
}

func (f *fakeRooms) close() { _ = f.conn.Close() }
