package lan_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// capture is a pcap file of bare IPv4 packets in the making.
type capture struct {
	mu      sync.Mutex
	records []byte
	count   int
}

func (c *capture) add(from, to netip.AddrPort, payload []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	be, size := binary.BigEndian, uint16(28+len(payload))
	b := be.AppendUint32(be.AppendUint32(be.AppendUint64(c.records, 0), uint32(size)), uint32(size))
	b = append(be.AppendUint16(append(b, 0x45, 0), size), 0, 0, 0, 0, 64, 17, 0, 0)
	b = append(append(b, from.Addr().Unmap().AsSlice()...), to.Addr().Unmap().AsSlice()...)
	b = be.AppendUint16(be.AppendUint16(be.AppendUint16(b, from.Port()), to.Port()), size-20)
	c.records, c.count = append(append(b, 0, 0), payload...), c.count+1
}

// dissection is a node of tshark's PDML.
type dissection struct {
	Name   string       `xml:"name,attr"`
	Label  string       `xml:"showname,attr"`
	Show   string       `xml:"show,attr"`
	Hex    string       `xml:"value,attr"`
	Within []dissection `xml:",any"`
}

func (d dissection) flatten() (all []dissection) {
	for _, inner := range d.Within {
		all = append(append(all, inner), inner.flatten()...)
	}
	return all
}

func (d dissection) has(name string) bool {
	return slices.ContainsFunc(d.flatten(), func(field dissection) bool { return field.Name == name })
}

// dissect returns a dissection of each datagram, and fails on any Lua error.
func (c *capture) dissect(t *testing.T, flags ...string) []dissection {
	t.Helper()
	lab.Need(t, "tshark")
	const header = "\xa1\xb2\xc3\xd4\x00\x02\x00\x04\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x65"
	home := t.TempDir() // which has no other copy of the dissector
	must(t, os.WriteFile(home+"/in.pcap", append([]byte(header), c.records...), 0o600))
	cmd := exec.CommandContext(t.Context(), "tshark", append(flags,
		"-n", "-r", home+"/in.pcap", "-X", "lua_script:../docs/isle-lan.lua", "-T", "pdml", "-J", "isle _ws.lua _ws.lua.error _ws.malformed")...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = []string{"HOME=" + home}, &stderr
	out, err := cmd.Output()
	if at := bytes.Index(out, []byte("Lua Error")); at >= 0 {
		t.Fatalf("%.300s", out[at:])
	}
	if err != nil || strings.Contains(stderr.String(), "Lua") {
		t.Fatalf("tshark: %v: %s", err, &stderr)
	}
	var all dissection
	if must(t, xml.Unmarshal(out, &all)); len(all.Within) != c.count {
		t.Fatalf("tshark saw %d of %d datagrams", len(all.Within), c.count)
	}
	return all.Within
}

type vector struct {
	Name, Hex, Says string
	datagram        []byte
}

// goldenVectors gives each control a packet of its own.
func goldenVectors(t *testing.T) (accepted, refused []vector) {
	var file map[string]json.RawMessage
	text, err := os.ReadFile("internal/wire/testdata/datagrams.json")
	must(t, err)
	must(t, json.Unmarshal(text, &file))
	delete(file, "about")
	for _, name := range slices.Sorted(maps.Keys(file)) {
		var set []vector
		must(t, json.Unmarshal(file[name], &set))
		for _, v := range set {
			if strings.HasSuffix(strings.ToLower(name), "controls") {
				const controlFrame = "010203000000c60000"
				v.Hex = controlFrame + v.Hex
			}
			v.datagram, err = hex.DecodeString(v.Hex)
			switch must(t, err); {
			case len(v.datagram) == 0: // UDP hands an empty datagram to no dissector
			case strings.HasPrefix(name, "refused"):
				refused = append(refused, v)
			default:
				accepted = append(accepted, v)
			}
		}
	}
	return accepted, refused
}

func dissectVectors(t *testing.T, vectors []vector) []dissection {
	var c capture
	for _, v := range vectors {
		c.add(hostAddr(1), hostAddr(2), v.datagram)
	}
	return c.dissect(t)
}

// facts puts each field as name=value: numbers in decimal, bytes in hex, and kinds also by name.
func (d dissection) facts() (facts []string) {
	for _, field := range d.flatten() {
		name, value := strings.TrimPrefix(field.Name, "isle."), field.Show
		switch name {
		case "signal", "frame", "segment_type", "control":
			_, label, _ := strings.Cut(field.Label, ": ")
			label, _, _ = strings.Cut(strings.ToUpper(label), " (")
			facts = append(facts, strings.ReplaceAll(strings.TrimSuffix(label, " STATE"), " ", "_"))
		case "data", "state", "datagram", "text", "words", "latest", "identity", "signature", "share", "tag", "sealed", "player":
			value = field.Hex
		case "guest", "wants_ack", "nudges", "polled_nudges", "grants", "far", "final", "bundles", "wired", "air_wired", "full", "overdue", "ended", "locked":
			value = strings.NewReplacer("True", "1", "False", "0").Replace(value)
		}
		if n, err := strconv.ParseUint(value, 0, 64); err == nil && strings.HasPrefix(value, "0x") {
			value = fmt.Sprint(n)
		}
		facts = append(facts, name+"="+value)
	}
	return facts
}

// wantedRoomValues translates "key=value" pairs, whose values may have spaces, and the door after them.
func wantedRoomValues(pairs string) (facts []string) {
	for word := range strings.FieldsSeq(pairs) {
		switch key, value, isPair := strings.Cut(word, "="); {
		case word == "locked":
			facts = append(facts, "locked=1")
		case key == "pass":
			id, player, _ := strings.Cut(value, "/")
			facts = append(facts, "pass="+id, "player="+player)
		case key == "removed":
			facts = append(facts, word)
		case isPair:
			facts = append(facts, "room_key="+key, "room_value="+value)
		default:
			facts[len(facts)-1] += " " + word
		}
	}
	return facts
}

func wantedKeyedValue(key, data string) []string {
	switch key = "latest_key=" + key; data {
	case "ended":
		return []string{key, "ended=1"}
	case "":
		return []string{key, "latest_size=0"}
	default:
		return []string{key, fmt.Sprint("latest_size=", len(data)/2), "latest=" + data}
	}
}

// wantedFacts translates the words of a golden vector.
func wantedFacts(says string) (facts []string) {
	kind := ""
	for word := range strings.FieldsSeq(says) {
		name, value, isField := strings.Cut(word, "=")
		parts := strings.Split(value, "/")
		switch {
		case word == "|" || word == "PACKET" || word == "missing=0" || word == "channels=":
		case slices.Contains([]string{"nudges", "polled_nudges", "grants", "far", "final", "bundles", "wired"}, word):
			facts = append(facts, word+"=1")
		case !isField:
			if kind = strings.TrimSuffix(word, "!"); kind != word {
				facts = append(facts, "wants_ack=1")
			}
			facts = append(facts, kind)
		case slices.Contains([]string{"key", "echo", "fingerprint", "nonce", "token", "number", "missing", "steady"}, name):
			n, _ := strconv.ParseUint(value, 16, 64)
			facts = append(facts, fmt.Sprintf("%s=%d", name, n))
		case name == "timeout":
			_, pairs, _ := strings.Cut(says, word)
			return slices.Concat(facts, []string{word}, wantedRoomValues(pairs))
		case strings.HasSuffix(kind, "LATEST") && name != "stamp" && name != "member":
			facts = append(facts, wantedKeyedValue(name, value)...)
		case name == "room" && (kind == "CLOCK" || strings.HasSuffix(kind, "TIME")):
			facts = append(facts, "room_time="+value)
		case kind == "DUE":
			facts = append(facts, "due="+value)
		case kind == "AIR" && name == "wired":
			facts = append(facts, "air_"+word)
		case name == "channels":
			facts = append(facts, strings.Fields("channel="+strings.ReplaceAll(value, ",", " channel="))...)
		case name == "seat":
			facts = append(facts, "member="+parts[0], "guest="+parts[1], "address="+parts[2])
		case kind == "INFO" && name == "member":
			facts = append(facts, "member="+parts[0], "actor="+parts[1], "name="+parts[2], "address="+parts[3])
		case strings.HasSuffix(kind, "HELLO") && name == "largest":
			facts = append(facts, "largest_message="+value)
		case name == "body":
			facts = append(facts, "state="+value, "actor=1", "vehicle=-1", "position.x=1.5", "position.z=-3", "up.y=1", "speed=6")
		case name == "type":
			facts = append(facts, "frame="+value)
		case kind == "SHORT" || kind == "NUDGE" || kind == "STEADY" && name != "next":
			facts = append(facts, "short_"+word)
		default:
			facts = append(facts, word)
		}
	}
	return facts
}

func TestDissectorReadsTheGoldenVectors(t *testing.T) {
	accepted, refused := goldenVectors(t)
	all := slices.Concat(accepted, refused)
	for i, d := range dissectVectors(t, all) {
		if marked := d.has("isle.malformed"); marked != (i >= len(accepted)) {
			t.Errorf("%s: marked as malformed: %v", all[i].Name, marked)
		}
		got := d.facts()
		for _, fact := range wantedFacts(all[i].Says) {
			if at := slices.Index(got, fact); at >= 0 {
				got = slices.Delete(got, at, at+1)
			} else {
				t.Errorf("%s: no %s in %v", all[i].Name, fact, d.facts())
			}
		}
	}
}

func refusedByAMember(datagram []byte) bool {
	if !wire.IsSignal(datagram) {
		_, body, err := wire.ParseHeader(datagram)
		if err == nil {
			_, err = wire.ParseFrames(body)
		}
		return err != nil
	}
	s, err := wire.ParseSignal(datagram)
	switch {
	case err != nil || s.Version != 1:
	case s.Kind == wire.KindHello:
		_, err = s.Hello()
	case s.Kind == wire.KindSealedHello:
		_, err = s.SealedHello()
	case s.Kind == wire.KindInfo:
		_, err = s.Info()
	case s.Kind == wire.KindFacts:
		_, err = s.Facts()
	}
	return err != nil
}

func TestDissectorMarksDamageThatAMemberRefuses(t *testing.T) {
	accepted, _ := goldenVectors(t)
	random := rand.New(rand.NewPCG(1, 2))
	var damaged []vector
	for _, v := range accepted {
		for range 20 {
			changed := slices.Clone(v.datagram)
			changed[random.IntN(min(len(changed), 80))] = byte(random.Uint32())
			damaged = append(damaged, vector{datagram: changed}, vector{datagram: v.datagram[:1+random.IntN(len(v.datagram))]})
		}
	}
	for i, d := range dissectVectors(t, damaged) {
		if datagram := damaged[i].datagram; refusedByAMember(datagram) && !d.has("isle.malformed") {
			t.Errorf("%x is not marked", datagram)
		}
	}
}

type recordingConn struct {
	net.PacketConn
	capture *capture
}

func (c recordingConn) WriteTo(datagram []byte, to net.Addr) (int, error) {
	c.capture.add(c.LocalAddr().(*net.UDPAddr).AddrPort(), to.(*net.UDPAddr).AddrPort(), datagram)
	return c.PacketConn.WriteTo(datagram, to)
}

// recordRoom plays on unusual ports, first directly and then with a detour.
func recordRoom(h *home, c *capture, password string) {
	addr := func(n byte) netip.AddrPort { return netip.AddrPortFrom(hostAddr(n).Addr(), 61000+uint16(n)) }
	var sessions []*lan.Session
	for n := range byte(3) {
		conn, err := h.Listen(addr(n + 1))
		must(h, err)
		sessions = append(sessions, join(h, "den", lan.Config{
			Conn: recordingConn{conn, c}, NoDiscovery: true, Peers: []string{addr(1).String()}, Independent: []lan.Channel{1},
			Values: protocol.RoomValues{"game": "karts"}, Secret: fmt.Sprint("the secret of player ", n), Password: password,
		}))
		h.settle()
	}
	walk := func(steps int) {
		for range steps {
			for _, s := range sessions {
				must(h, s.SendState(walking, []byte("extra")))
				must(h, s.SendLatest(lan.ToAll, 7, []byte("kart")))
			}
			time.Sleep(200 * time.Millisecond)
		}
	}
	walk(4)
	must(h, sessions[1].Send(lan.ToAll, lan.DefaultChannel, []byte("hello")))
	must(h, sessions[1].Send(lan.ToHost, lan.DefaultChannel, []byte("mail")))
	// Read as a control of its own, the last segment would be a malformed ROSTER.
	// Those of two lanes take turns once the flight is full.
	for _, channel := range []lan.Channel{1, lan.DefaultChannel} {
		must(h, sessions[1].Send(lan.ToHost, channel, bytes.Repeat([]byte{2}, 30_000)))
	}
	h.settle()
	h.Cut(addr(2).Addr(), addr(3).Addr())
	h.Cut(addr(3).Addr(), addr(2).Addr())
	walk(15)
	for _, s := range slices.Backward(sessions) {
		must(h, s.Close())
	}
}

func TestDissectorFollowsARoomOnOtherPorts(t *testing.T) {
	var c capture
	inHome(t, func(h *home) { recordRoom(h, &c, "") })
	c.add(netip.MustParseAddrPort("10.0.0.8:61008"), netip.MustParseAddrPort("10.0.0.9:61009"), []byte("ISLANDS are not ours"))
	// With two passes, as in Wireshark's window, each datagram is dissected again.
	for _, flags := range [][]string{nil, {"-2"}} {
		all, seen := c.dissect(t, flags...), map[string]bool{}
		if all[len(all)-1].has("isle") {
			t.Error("another program's datagram was claimed")
		}
		for i, d := range all[:len(all)-1] {
			if !d.has("isle") || d.has("isle.malformed") {
				t.Fatalf("datagram %d is not dissected cleanly: %v", i+1, d.facts())
			}
			for _, fact := range d.facts() {
				seen[fact] = true
			}
			for _, field := range d.flatten() {
				seen["a carried state"] = seen["a carried state"] || field.Name == "isle.datagram" && field.has("isle.state")
			}
		}
		for _, want := range []string{
			"PROBE", "INFO", "HELLO", "CHALLENGE", "RESPONSE", "ACK", "STATE", "SHORT", "PART", "MESSAGE", "PING", "CLOSE", "FORWARD", "FORWARDED", "LANE",
			"STATUS", "ROSTER", "ARRIVE", "JOIN", "MAIL", "LEAVE", "room=den", "actor=4", "address=10.0.0.2:61002", "a carried state",
			"LATEST", "latest_key=7", "FACTS", "room_value=karts", "CLOCK", "ASK_TIME", "TIME", "IDENTITY", "skills=7",
		} {
			if !seen[want] {
				t.Errorf("tshark %v never showed %s", flags, want)
			}
		}
	}
}

func TestDissectorShowsAPrivateRoomAsSealed(t *testing.T) {
	var c, late capture
	inHome(t, func(h *home) { recordRoom(h, &c, "pizza") })
	seen := map[string]bool{}
	for i, d := range c.dissect(t) {
		if d.has("isle.malformed") || !d.has("isle.signal") && !d.has("isle.sealed") || d.has("isle.frame") {
			t.Fatalf("datagram %d is not shown as a signal or as sealed: %v", i+1, d.facts())
		}
		for _, fact := range d.facts() {
			seen[fact] = true
		}
	}
	if !seen["SEALED_HELLO"] || !seen["SEALED_SIGNAL"] {
		t.Error("the sealed signals were not both shown")
	}

	late.add(hostAddr(1), hostAddr(2), bytes.Repeat([]byte{1}, 40))
	if d := late.dissect(t, "-o", "isle.sealed:TRUE")[0]; !d.has("isle.sealed") || d.has("isle.malformed") {
		t.Errorf("a packet whose handshake was missed: %v", d.facts())
	}
}
