package wire

import (
	"net/netip"

	"github.com/isle-lan/isle-lan/protocol"
)

const (
	magic            = "ISL"
	magicToken Token = 'I' | 'S'<<8 | 'L'<<16

	signalHeaderSize = 11
	// RequestSize is the least size of a HELLO or a PROBE. Their answers fit in it.
	RequestSize = 128
	// ChallengeSize is the size of a CHALLENGE and of a RESPONSE.
	ChallengeSize = signalHeaderSize + 4
)

// SignalKind says what a signal is.
type SignalKind uint8

// The signals.
const (
	KindRefuse SignalKind = iota
	KindHello
	KindProbe
	KindInfo
	KindChallenge
	KindResponse
	KindAir
	KindFacts
	KindSealedHello
	KindSealedSignal
)

// Signal is a datagram outside any link's numbering. Its header, and all of a
// REFUSE, keep their layout in every version.
type Signal struct {
	Version uint8
	Kind    SignalKind
	Key     Key
	Body    []byte
}

// IsSignal tells a signal from a packet.
func IsSignal(datagram []byte) bool {
	return len(datagram) >= len(magic) && string(datagram[:len(magic)]) == magic
}

// ParseSignal reads the header of a signal of any version.
func ParseSignal(datagram []byte) (Signal, error) {
	if !IsSignal(datagram) || len(datagram) <= signalHeaderSize {
		return Signal{}, ErrMalformed
	}
	r := reader{rest: datagram[len(magic):]}
	s := Signal{Version: r.u8(), Kind: SignalKind(r.u8()), Key: r.key()}
	s.Body = r.rest
	return s, nil
}

func appendSignalHeader(b []byte, kind SignalKind, key Key) []byte {
	return appendKey(append(append(b, magic...), protocol.Version, byte(kind)), key)
}

func padTo(b []byte, size int) []byte { return append(b, make([]byte, max(0, size-len(b)))...) }

// Channel keeps one kind of message apart from the others.
type Channel uint8

// ChannelSet has one bit for each channel.
type ChannelSet [32]byte

// Add puts c in the set.
func (s *ChannelSet) Add(c Channel) { s[c/8] |= 1 << (c % 8) }

// Has reports whether c is in the set.
func (s *ChannelSet) Has(c Channel) bool { return s[c/8]&(1<<(c%8)) != 0 }

// Hello opens a link.
type Hello struct {
	Key          Key // the sender's
	Echo         Key // the receiver's, or 0 while the sender has not heard it
	From, To     protocol.MemberID
	Fingerprint  Fingerprint
	Guest        bool
	Nudges       bool   // it takes STEADY STATE, sends NUDGE, and answers at once
	PolledNudges bool   // it does the first two, but only once a frame
	Grants       bool   // it sends CREDIT to a member that has lanes
	FarDetours   bool   // it takes part in detours through the host whose hops are detours
	Bundles      bool   // it takes bundles, and carries them when it is its turn
	Wired        bool   // it is on a cable
	Window       uint16 // segments that the sender holds, counted from the next that it expects
	MaxMessage   uint32
	Channels     ChannelSet
	Room         protocol.RoomName
	Lanes        uint8 // how many it can receive on, or 0 if it knows of none
	Skills       Skills
}

// Skills are what a member can do beyond what its flags say.
type Skills uint8

// The skills.
const (
	// KeepsFacts passes on the room's facts and its clock, and obeys its time-out.
	KeepsFacts Skills = 1 << iota
	// TakesLatest takes keyed values and, if it has bundles, carries them.
	TakesLatest
	// ChecksIdentity lets a player that has started again replace its former self.
	ChecksIdentity

	AllSkills = KeepsFacts | TakesLatest | ChecksIdentity
)

// Has reports whether the sender announced the skill.
func (h *Hello) Has(s Skills) bool { return h.Skills&s == s }

// The bits of a HELLO's flags.
const (
	helloGuest = 1 << iota
	helloNudges
	helloGrants
	helloFarDetours
	helloBundles
	helloWired
	helloPolledNudges
)

// HasLanes reports whether the sender takes LANE frames, obeys CREDIT, and knows a final CLOSE.
func (h *Hello) HasLanes() bool { return Lane(h.Lanes) > MembershipLane }

// Append appends h as a datagram.
func (h *Hello) Append(b []byte) []byte {
	start := len(b)
	flags := flag(h.Guest)*helloGuest | flag(h.Nudges)*helloNudges | flag(h.Grants)*helloGrants | flag(h.FarDetours)*helloFarDetours |
		flag(h.Bundles)*helloBundles | flag(h.Wired)*helloWired | flag(h.PolledNudges)*helloPolledNudges
	b = appendKey(appendSignalHeader(b, KindHello, h.Key), h.Echo)
	b = le.AppendUint32(le.AppendUint32(b, uint32(h.From)), uint32(h.To))
	b = append(le.AppendUint64(b, uint64(h.Fingerprint)), flags)
	b = le.AppendUint32(le.AppendUint16(b, h.Window), h.MaxMessage)
	b = appendText(append(b, h.Channels[:]...), string(h.Room))
	return padTo(append(b, h.Lanes, byte(h.Skills)), start+RequestSize)
}

// Hello reads the body of a HELLO.
func (s Signal) Hello() (Hello, error) {
	r := reader{rest: s.Body}
	h := Hello{Key: s.Key, Echo: r.key(), From: r.id(), To: r.id(), Fingerprint: Fingerprint(r.u64())}
	flags := r.u8()
	h.Guest, h.Nudges, h.PolledNudges = flags&helloGuest != 0, flags&helloNudges != 0, flags&helloPolledNudges != 0
	h.Grants, h.FarDetours = flags&helloGrants != 0, flags&helloFarDetours != 0
	h.Bundles, h.Wired = flags&helloBundles != 0, flags&helloWired != 0
	h.Window, h.MaxMessage, h.Channels, h.Room = r.u16(), r.u32(), ChannelSet(r.take(len(ChannelSet{}))), r.roomName()
	h.Lanes, h.Skills = r.u8(), Skills(r.u8())
	r.require(s.size() >= RequestSize && h.Key.Valid() && h.From != h.To && h.Window > 0)
	return h, r.err()
}

func (s Signal) size() int { return signalHeaderSize + len(s.Body) }

func (r *reader) id() protocol.MemberID {
	id := protocol.MemberID(r.u32())
	r.require(id.Valid())
	return id
}

func (r *reader) roomName() protocol.RoomName {
	text := r.text()
	name, err := protocol.ParseRoomName(text)
	r.require(err == nil && string(name) == text)
	return name
}

// AppendProbe appends a PROBE of the given size, which asks for the members
// from index first on. The answer is no larger.
func AppendProbe(b []byte, key Key, first uint8, size int) []byte {
	return padTo(append(appendSignalHeader(b, KindProbe, key), first), len(b)+size)
}

// Probe reads the body of a PROBE.
func (s Signal) Probe() (first uint8, err error) {
	if s.size() < RequestSize {
		return 0, ErrMalformed
	}
	return s.Body[0], nil
}

// Info answers a PROBE.
type Info struct {
	Key         Key // the probe's
	From        protocol.MemberID
	Fingerprint Fingerprint
	Host        protocol.MemberID // 0 while there is none
	MaxMembers  uint8             // 0 before admission
	Total       uint8             // members in all
	First       uint8             // the index of Members[0]
	Room        protocol.RoomName
	Members     []InfoMember
}

// InfoMember is one line of an Info.
type InfoMember struct {
	ID     protocol.MemberID
	Player protocol.Player
	Addr   netip.AddrPort
}

// Append appends i as a datagram, with as many members as fit in size bytes.
func (i *Info) Append(b []byte, size int) []byte {
	end := len(b) + size
	b = le.AppendUint32(appendSignalHeader(b, KindInfo, i.Key), uint32(i.From))
	b = le.AppendUint32(le.AppendUint64(b, uint64(i.Fingerprint)), uint32(i.Host))
	b = appendText(append(b, i.MaxMembers, i.Total, i.First), string(i.Room))
	for _, m := range i.Members {
		before := len(b)
		b = append(le.AppendUint32(b, uint32(m.ID)), byte(m.Player.Actor))
		if b = appendAddress(appendText(b, m.Player.Name), m.Addr); len(b) > end {
			return b[:before]
		}
	}
	return b
}

// Info reads the body of an INFO.
func (s Signal) Info() (Info, error) {
	r := reader{rest: s.Body}
	i := Info{
		Key: s.Key, From: r.id(), Fingerprint: Fingerprint(r.u64()), Host: protocol.MemberID(r.u32()),
		MaxMembers: r.u8(), Total: r.u8(), First: r.u8(), Room: r.roomName(),
	}
	for len(r.rest) > 0 {
		m := InfoMember{ID: r.id(), Player: protocol.Player{Actor: protocol.Actor(r.u8()), Name: r.text()}, Addr: r.address()}
		r.require(m.Player == protocol.Player{} || m.Player.Check() == nil)
		i.Members = append(i.Members, m)
	}
	r.require(i.MaxMembers <= protocol.MaxMembers)
	return i, r.err()
}

// Nonce ties a RESPONSE to its CHALLENGE.
type Nonce uint32

// AppendChallenge appends a CHALLENGE or a RESPONSE to the owner of key.
func AppendChallenge(b []byte, kind SignalKind, key Key, nonce Nonce) []byte {
	return le.AppendUint32(appendSignalHeader(b, kind, key), uint32(nonce))
}

// Nonce reads the body of a CHALLENGE or a RESPONSE.
func (s Signal) Nonce() (Nonce, error) {
	r := reader{rest: s.Body}
	nonce := Nonce(r.u32())
	return nonce, r.err()
}
