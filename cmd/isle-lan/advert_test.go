//go:build linux

package main

import (
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/miekg/dns"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
)

const (
	advertiser  lab.Host = 1
	silentPort           = 9999
	endOfProbes          = "end"
)

// mockOneAdvert answers the first question with one advert for a port that stays
// silent. It prints the size of each datagram that comes there.
func mockOneAdvert() error {
	device, err := net.InterfaceByName("eth0")
	if err != nil {
		return err
	}
	group := &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353}
	mdns, err := net.ListenMulticastUDP("udp4", device, group)
	if err != nil {
		return err
	}
	silent, err := net.ListenUDP("udp4", &net.UDPAddr{Port: silentPort})
	if err != nil {
		return err
	}
	advert, err := madeUpAdvert()
	go func() {
		buf := make([]byte, 1500)
		_, _ = mdns.Read(buf)              // any packet shows that someone listens
		_, _ = mdns.WriteTo(advert, group) // the test misses the probes
		for n, err := silent.Read(buf); err == nil; n, err = silent.Read(buf) {
			if string(buf[:n]) == endOfProbes {
				fmt.Println("mock:", endOfProbes)
			} else {
				fmt.Println("got", n)
			}
		}
	}()
	return err
}

func madeUpAdvert() ([]byte, error) {
	const instance, machine = "0000002a._isle._udp.local.", "isle-0000002a.local."
	response := dns.Msg{MsgHdr: dns.MsgHdr{Response: true, Authoritative: true}}
	for _, text := range []string{
		"_isle._udp.local. 10 PTR " + instance,
		fmt.Sprint(instance, " 10 SRV 10 1 ", silentPort, " ", machine),
		fmt.Sprint(machine, " 10 A ", advertiser.Addr()),
		instance + " 10 TXT v=1 id=42 room=den max=16",
	} {
		record, err := dns.NewRR(text)
		if err != nil {
			return nil, err
		}
		response.Answer = append(response.Answer, record)
	}
	return response.Pack()
}

func TestOneAdvertDrawsAFewHundredBytes(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"list --timeout 3s", "list --watch", "doctor"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t, 2)
			mock := startMock(t, l, advertiser, "one advert")
			p := clitest.Start(t, l, 2, strings.Fields(command)...)
			p.AwaitText("den")
			if strings.HasSuffix(command, "--watch") {
				p.AwaitText("no rooms") // the advert has expired
				p.Signal(syscall.SIGINT)
			}
			p.Wait()
			if err := l.Run(2, fmt.Sprintf("bash -c 'printf %s >/dev/udp/%v/%d'", endOfProbes, advertiser.Addr(), silentPort)); err != nil {
				t.Fatal(err)
			}
			mock.AwaitText("mock: " + endOfProbes)

			total := 0
			for line := range strings.Lines(mock.Stdout.String()) {
				var size int
				_, _ = fmt.Sscanf(line, "got %d", &size) // other lines count for nothing
				total += size
			}
			const fourHailsAndAKnock = 4*128 + 1
			if t.Logf("%d bytes", total); total == 0 || total > fourHailsAndAKnock {
				t.Errorf("want 1 to %d", fourHailsAndAKnock)
			}
		})
	}
}
